"""`top` names the code that the kernel loads, and leaves a `perf record` around it alone."""
import re
import shutil
from pathlib import Path
from subprocess import PIPE

import top_live_test as live
from harness import CC, PERFHIST, ROOT, output, run
from refreshes import entries, figures, refreshes_in

MADE_UP_KERNEL = ["unshare", "-m", ROOT / "test/live/made_up_kernel.sh"]


class Kernel(live.TopCase):
    def test_perf_can_record_top_and_its_command(self):
        data = self.folder / "around.data"
        record = ["perf", "--buildid-dir", self.folder / "cache", "record", "-q", "--no-bpf-event", "-o", data, "--"]
        if not shutil.which("perf") or run(*record, "true").returncode != 0:
            self.skipTest("it needs perf")
        output(*record, PERFHIST, "top", "-q", "--json", "--", "sh", "-c", "sleep 0.05; sleep 0.05")
        mappings = [line for line in output("perf", "script", "--show-mmap-events", "-i", data).splitlines()
                    if "MMAP2" in line]
        self.assertTrue([line for line in mappings if line.endswith("/sleep")])
        for line in mappings:
            self.assertRegex(line, r" \w+:\w+ \d+ \d+\]")  # A device, an inode and its generation.

    def load_filter(self, process, name):
        """The name that /proc/kallsyms has for it."""
        self.order(process, name + "\n")
        listed = process.stdout.readline() and re.search(rf"^f\w+ t (bpf_prog_\w+_{name})\t",
                                                         Path("/proc/kallsyms").read_text(), re.MULTILINE)
        if not listed or "Seccomp:\t0" not in Path("/proc/self/status").read_text():
            self.skipTest("it needs to load and list BPF programs")
        return listed[1]

    def test_bpf_programs_from_before_and_after_its_start(self):
        output(CC[0], live.HERE / "filtered.c", "-o", self.folder / "filtered")
        process = self.start("./filtered", stdin=PIPE, stdout=PIPE)
        name = self.load_filter(process, "top_early")
        self.start_top("-z", "-p", process.pid)
        self.wait_for_leader(name)
        for later in "top_second", "top_third_with_a_long_name":  # The third is likely to be where the first was.
            name = self.load_filter(process, later)
            self.wait_for_leader(name)
        names = [symbol for symbol, _ in figures(next(self.refreshes)) if (symbol or "").startswith("bpf_prog_")]
        self.assertLessEqual({symbol for symbol in names if "_top_" in symbol}, {name})

    def test_modules_that_come_and_go(self):
        """Each made-up module lies over the whole kernel, so that samples fall in it."""
        text = re.search(r"^(f\w+) T _text$", Path("/proc/kallsyms").read_text(), re.MULTILINE)
        if not text or not self.can_sample("all") or run(*MADE_UP_KERNEL, "true", cwd=self.folder).returncode != 0:
            self.skipTest("it needs the kernel's addresses, and a mount namespace")
        busy = self.start("dd", "if=/dev/zero", "of=/dev/null", "bs=1M")
        top = self.start(*MADE_UP_KERNEL, "sh", "-c", 'echo; read -r _; exec "$@"', "sh", PERFHIST,
                         "top", "-qz", "--json", "-d", "0.05", "-s", "dso,symbol", "-p", str(busy.pid), stdin=PIPE,
                         stdout=PIPE)
        top.stdout.readline()
        proc = Path(f"/proc/{top.pid}/root/proc")

        def load(name):
            (proc / "kallsyms").write_text(f"{text[1]} T _text\n{text[1]} t {name}_work\t[{name}]\n"
                                           f"{int(text[1], 16) + 2**27:x} t end\t[{name}]\n")
            (proc / "modules").write_text(f"{name} {2**27} 0 - Live 0x{text[1]}\n")

        load("early")
        self.order(top, "\n")
        self.refreshes = refreshes_in(top.stdout)
        self.wait_for_leader("early_work")
        load("late")
        self.wait_for_leader("late_work")
        (proc / "modules").write_text("")
        self.wait_until(lambda refresh: [row["keys"]["dso"] for row in entries(refresh)[:1]] == ["[unknown]"])
