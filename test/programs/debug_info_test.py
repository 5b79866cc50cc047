"""Debug information wherever toolchains put it."""
import os
import re
import shutil
import unittest.mock

from program_case import WORK, ProgramCase, needs

HOST = r"""#include <fcntl.h>
#include <perfhist/perfhist.h>
#include <stdio.h>
static int fetch(void* path, struct ph_file_request* request) {
  printf("%u %s\n", request->kind, request->build_id);
  request->descriptor = open(path, O_RDONLY);
  return 0;
}
int main(int argc, char** argv) {
  struct ph_object_cache_opts objects = {.sz = sizeof objects, .ctx = argv[1], .fetch = fetch};
  struct ph_evlist_opts opts = {.sz = sizeof opts};
  struct ph_hists_opts by = {.sz = sizeof by, .sort = "sym"};
  struct ph_hist_key key = {.sz = sizeof key};
  struct ph_evlist* evlist; struct ph_evsel* evsel; struct ph_hists* hists;
  if (ph_object_cache__new(&objects, &opts.cache) || ph_evlist__new(&opts, &evlist) ||
      ph_evlist__read(evlist, "perf.data", NULL) || ph_evlist__evsel(evlist, 0, &evsel) ||
      ph_evsel__create_hists(evsel, &by, &hists) || ph_hists__key(hists, 0, 0, &key)) return 1;
  puts(key.text);
  ph_hists__delete(hists);
  ph_evlist__delete(evlist);
  ph_object_cache__delete(opts.cache);
}"""
BUILD_ID = "00112233445566778899aabbccddeeff00112233"
INLINED = {"leaf app.c:5;inlined app.c:3": 1}


class DebugInfo(ProgramCase):
    def build(self, *flags, **options):
        app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE", f"-Wl,--build-id=0x{BUILD_ID}", *flags, **options)
        self.sample_at(app, self.instruction(app, "leaf", "imul"), build_id=BUILD_ID)
        return app

    def frames(self, *flags):
        return self.paths("--inline", "--lines", *flags)

    def test_split_dwarf(self):
        for version in "-gdwarf-4", "-gdwarf-5":
            self.build("-gsplit-dwarf", version)
            self.assertEqual(self.frames(), INLINED)
        [dwo] = self.folder.glob("*.dwo")
        dwo.unlink()
        os.mkfifo(dwo)
        self.assertIn(f"{dwo.name} is missing", self.warnings("--inline"))

    @needs("gcc", "clang", "dwp", "llvm-dwp")
    def test_a_package_of_split_dwarf_is_read_and_checked(self):
        (self.folder / "first.c").write_text("int first(int n) { return n + 1; }")
        for compiler, version, packer in ("gcc", "-gdwarf-4", "dwp"), ("clang", "-gdwarf-5", "llvm-dwp"):
            self.build("-gsplit-dwarf", version, "first.c", compiler=compiler)
            parts = sorted(self.folder.glob("*.dwo"), reverse=True)
            self.tool(packer, "-o", "app.dwp", *parts)
            for part in parts:
                part.unlink()
            self.assertEqual(self.frames(), INLINED, compiler)
        self.build("-gsplit-dwarf", compiler="gcc")
        next(self.folder.glob("*.dwo")).unlink()
        self.assertRegex(self.warnings("--inline"), r"is missing or of another build; .* package at \S*/app.dwp")

    @needs("dwz", "gcc")
    def test_a_dwz_file_is_found_under_symfs_and_checked(self):
        for flags in [], ["--dwarf-5"]:
            # dwz cannot read clang's DWARF 5.
            app, root = self.build(compiler="gcc"), self.folder / f"root{self.folder}"
            shutil.copy(app, self.folder / "twin")
            self.tool("dwz", *flags, "-m", self.folder / "common.debug", "app", "twin")
            self.assertEqual(self.frames(), INLINED)
            root.mkdir(parents=True, exist_ok=True)
            for name in "app", "common.debug":
                shutil.move(self.folder / name, root / name)
            self.assertEqual(self.frames("--symfs", "root"), INLINED)
            shutil.copy(root / "app", root / "common.debug")
            self.assertIn("its dwz file", self.warnings("--inline", "--symfs", "root"))

    def test_compressed_sections(self):
        for method in "zlib", "zlib-gnu", "zstd":
            self.tool("objcopy", f"--compress-debug-sections={method}", self.build())
            self.assertEqual(self.frames(), INLINED)

    def test_debug_frame_in_a_debug_file(self):
        self.build("-fno-asynchronous-unwind-tables", "-fomit-frame-pointer")
        self.record("--call-graph", "dwarf,1024", "./app")
        self.tool("objcopy", "--only-keep-debug", "--compress-debug-sections=zstd", "app", "app.debug")
        self.tool("objcopy", "--strip-debug", "--add-gnu-debuglink=app.debug", "app")
        self.assertGreater(self.share(self.paths(), ";main;middle;leaf"), 0.9)
        (self.folder / "app.debug").unlink()
        self.assertIn("-fasynchronous-unwind-tables", self.warnings())
        (self.folder / "app").unlink()
        self.assertIn("end in binaries that were not found", self.warnings())

    def test_a_cache_at_another_place(self):
        entry = self.folder / f"cache/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}"
        entry.mkdir(parents=True)
        self.build().rename(entry / "elf")
        self.assertNotEqual(self.frames(), INLINED)
        self.assertEqual(self.frames("--buildid-dir", "cache"), INLINED)
        self.assert_fails(1, "nowhere: no such folder", "report", "--buildid-dir", "nowhere")

    def test_a_host_fetches_files_and_one_of_another_build_is_not_used(self):
        self.build().rename(self.folder / "kept")
        self.assertEqual(self.run_host(HOST, "kept"), [f"1 {BUILD_ID}", "leaf"])
        self.tool("strip", "kept", "-o", "app")
        self.assertEqual(self.tool("./host", "kept").splitlines(), [f"0 {BUILD_ID}", "leaf"])
        other = self.compile(WORK, "-O1", "-pie", "-fPIE", name="other")
        self.assertEqual(self.tool("./host", other).splitlines(), [f"0 {BUILD_ID}", "[unknown]"])

    @needs("debuginfod-find")
    def test_debuginfod_is_asked_only_with_its_flag(self):
        entry, app = self.folder / f"served/buildid/{BUILD_ID}", self.build()
        entry.mkdir(parents=True)
        self.tool("objcopy", "--only-keep-debug", app, entry / "debuginfo")
        self.tool("strip", app, "-o", entry / "executable")
        app.unlink()
        url = self.serve(self.folder / "served")
        settings = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache"), "no_proxy": "*"}
        with unittest.mock.patch.dict(os.environ, settings):
            self.assertNotEqual(self.frames(), INLINED)
            self.assertNotIn("buildid", (self.folder / "log").read_text())
            self.assertEqual(self.frames("--debuginfod"), INLINED)
            self.assertEqual(re.findall(r"GET /buildid/\w+/(\w+)", (self.folder / "log").read_text()),
                             ["executable", "debuginfo"])
            os.environ["DEBUGINFOD_URLS"] = ""
            self.assertEqual(self.frames("--debuginfod", url), INLINED)
            self.assert_fails(2, "DEBUGINFOD_URLS", "report", "--debuginfod")

    def test_srcfunc_is_the_innermost_function(self):
        app = self.build()
        inlined = self.instruction(app, "leaf", "imul")
        self.sample_at(app, inlined, inlined, self.starts(app)["middle"])
        self.output("export", "--to", "pprof", "--inline", "-o", "stored.pb.gz")
        for flags in [], ["--no-inline"], ["-i", "stored.pb.gz"]:
            self.assertEqual(self.periods("srcfunc", *flags), {"inlined (inlined)": 2, "middle": 1}, flags)
        self.assertEqual(self.periods("sym,srcfunc"), {"leaf inlined (inlined)": 2, "middle middle": 1})
        self.assertEqual(self.rows("-s", "srcfunc"), ["66.67% 66.67% [.] inlined (inlined)", "66.67% 0.00% [.] leaf",
                                                      "33.33% 33.33% [.] middle"])
        self.assertEqual(self.periods("srcf"), {"app.c": 3})

    def test_srcfunc_keeps_local_namesakes_apart_and_needs_no_callchain_to_be_stored(self):
        body = "static inline __attribute__((always_inline)) void step() {{ __asm__ volatile(\"{}\"); }}"
        app = self.compile(f"namespace a {{ {body.format('clc')} }}\nnamespace b {{ {body.format('stc')} }}\n"
                           "int main() { a::step(); b::step(); }", "-O1", "-g", "-pie", "-fPIE", suffix="cpp")
        self.sample_at(app, *(self.instruction(app, "main", code) for code in ("clc", "clc", "stc")), fields=0)
        self.assertEqual([row.split()[0] for row in self.rows("-s", "srcfunc")], ["66.67%", "33.33%"])
        self.output("export", "--to", "pprof", "--inline", "-o", "stored.pb.gz")
        self.assertEqual(self.share(self.periods("srcfunc", "-i", "stored.pb.gz"), r"step \(inlined\)"), 1)
        self.assertEqual(self.periods("sym", "-i", "stored.pb.gz"), {"main": 3})
