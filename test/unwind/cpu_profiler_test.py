"""Programs behave under cpu.so as they do without it, and their stacks are whole."""
import os
import shutil
import subprocess
import sys
import time
import unittest

from harness import BUILD, CXX, FULL, output, plain_only, run
from program_case import ProgramCase, needs

OUTERMOST = r"^(_start|_?_?clone3?|__GI___clone3?|thread_start);"
FAMILY = r"""#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define SPIN(name) void* name(void* unused) { \
  struct timespec a, b; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &a); \
  do { for (volatile int i = 0; i < 5000000; i++); clock_gettime(CLOCK_THREAD_CPUTIME_ID, &b); } \
  while ((b.tv_sec - a.tv_sec) * 1000000000 + b.tv_nsec - a.tv_nsec < 200000000); return unused; }
SPIN(in_thread) SPIN(in_child) SPIN(before_exec) SPIN(after_exec)
int main(int argc, char** argv) {
  pthread_t thread;
  if (argc > 1) { after_exec(0); pthread_create(&thread, 0, in_thread, 0); pthread_exit(0); }
  if (fork() == 0) in_child(0), _exit(0);
  wait(0), before_exec(0), closefrom(3);
  execv("missing", argv);
  return execv(argv[0], (char*[]){argv[0], "again", 0});
}"""

HABITS = FAMILY[:FAMILY.index("SPIN(in_thread)")] + r"""#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>
SPIN(work)
int in_c11(void* unused) { return work(0) != 0; }
void* briefly(void* unused) { for (volatile int i = 0; i < 200000; i++); return unused; }
void count(int number) { puts("urgent"); }
void leave(int number) { _exit(0); }
void* crash(void* unused) { return *(void* volatile*)8; }
void wait_for_save(void) { while (access("race.pb.gz.part", F_OK) && access("race.pb.gz", F_OK)); }
#define IS(name) if (strcmp(argv[1], name) == 0)
int main(int argc, char** argv) {
  sigset_t all, none; sigfillset(&all); sigemptyset(&none);
  int number; thrd_t thread; struct sigaction old;
  sigaction(SIGTERM, 0, &old), printf("%d\n", old.sa_handler == SIG_DFL), setbuf(stdout, 0);
  IS("nothing");
  IS("sigwait") sigprocmask(SIG_BLOCK, &all, 0), work(0), raise(SIGWINCH), sigwait(&all, &number), printf("%d", number);
  IS("ppoll") pthread_sigmask(SIG_BLOCK, &all, 0), work(0), printf("%d", ppoll(0, 0, &(struct timespec){}, &none));
  IS("reset") { for (int i = 1; i < 32; i++) signal(i, SIG_DFL); work(0); raise(SIGINT); }
  IS("handler") signal(SIGURG, count), work(0), raise(SIGURG);
  IS("small") { char* pages = mmap(0, 1 << 17, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 65536;
    mprotect(pages, 8192, PROT_READ | PROT_WRITE), sigaltstack(&(stack_t){pages, 0, 8192}, 0), work(0); }
  IS("c11") thrd_create(&thread, in_c11, 0), thrd_join(thread, 0);
  IS("execl") work(0), chdir("/"), execlp("/proc/self/exe", "app", "nothing", NULL);
  IS("execle") work(0), execle(argv[0], "app", "nothing", NULL, (char*[]){0});
  IS("daemon") work(0), daemon(1, 1);
  IS("quick") work(0), quick_exit(4);
  IS("killed") work(0), kill(getpid(), SIGTERM), pause();
  IS("alarm") { int ends[2]; work(0), pipe(ends), siginterrupt(SIGALRM, 1);
    printf("%d", signal(SIGALRM, count) == SIG_DFL), ualarm(20000, 0), printf("%zd", read(ends[0], &number, 1)); }
  IS("crash") work(0), *(volatile int*)8 = 1;
  IS("abort") work(0), abort();
  IS("pipe") { int ends[2]; work(0), pipe(ends), close(ends[0]), write(ends[1], "", 1); }
  IS("race") work(0), pthread_create(&thread, 0, crash, 0), wait_for_save(), exit(0);
  IS("sigkill") { for (work(0); access(argv[2], F_OK); sleep(1)); raise(SIGKILL); }
  IS("forks") for (signal(SIGALRM, leave), work(0), ualarm(20000, 0);; wait(0)) if (fork() == 0) _exit(0);
  IS("short") while (clock() < 200000) pthread_create(&thread, 0, briefly, 0), pthread_join(thread, 0);
}"""


@plain_only("ASan must be the first library")
class CpuProfiler(ProgramCase):
    def environment(self, name):
        return os.environ | {"LD_PRELOAD": str(BUILD / "lib/perfhist/cpu.so"), "PERFHIST_OUT": str(self.folder / name)}

    def check_stacks(self, least=0.98, outermost=OUTERMOST):
        paths = self.paths("-q", "-i", "out.pb.gz")
        self.assertGreater(sum(paths.values()), 1e8)
        # A stripped program's `_start` has no name, but it alone calls this.
        share = self.share(paths, outermost + r"|^[^;]*;__libc_start_main")
        print(f"{100 * share:.1f}% whole", end=" ", file=sys.stderr)
        self.assertGreaterEqual(share, least, sorted(paths.items(), key=lambda row: -row[1])[:5])

    def same_as_without(self, *words, **options):
        plain, profiled = (run(*words, cwd=self.folder, env=environment, **options)
                           for environment in (os.environ, self.environment("out.pb.gz")))
        self.assertEqual(*((done.returncode, done.stdout, done.stderr) for done in (plain, profiled)))
        self.assertTrue(plain.stdout)

    def test_threads_forks_and_execs_are_followed(self):
        self.tool(self.compile(FAMILY, "-pthread"), env=self.environment("app.%p.pb.gz"))
        found = [{name: period for name, period in self.periods("sym", "-i", file).items() if period > 5e7}
                 for file in self.folder.glob("app.*.pb.gz*")]
        self.assertCountEqual(map(set, found), [{"in_child"}, {"before_exec", "after_exec", "in_thread"}])
        for period in (period for each in found for period in each.values()):
            self.assertAlmostEqual(period, 2e8, delta=4e7)

    def test_the_habits_of_servers_change_neither_them_nor_their_profiles(self):
        app = self.compile("#define _GNU_SOURCE\n" + HABITS, "-pthread", "-w")
        for habit in ("sigwait ppoll reset handler small c11 execl execle daemon quick killed crash abort pipe forks "
                      "short alarm").split():
            with self.subTest(habit):
                plain = run(app, habit, cwd=self.folder)
                done = run(app, habit, cwd=self.folder, env=self.environment("") | {"PERFHIST_OUT": f"{habit}.pb.gz"})
                self.assertEqual((done.returncode, done.stdout, done.stderr), (plain.returncode, plain.stdout, ""))
                self.assertEqual([file.name for file in self.folder.glob(f"{habit}.pb.gz*")], [f"{habit}.pb.gz"])
                periods = self.periods("sym", "-i", f"{habit}.pb.gz")
                self.assertAlmostEqual(sum(periods.values()) if habit == "short" else periods["work"], 2e8, delta=4e7)

    def test_an_exit_during_the_save_does_not_hide_a_crash(self):
        app = self.compile("#define _GNU_SOURCE\n" + HABITS, "-pthread", "-w")
        self.assertEqual(run(app, "race", cwd=self.folder, env=self.environment("race.pb.gz")).returncode, -11)

    @unittest.skipUnless(FULL, "it takes a minute; `test/run.sh --full plain` runs it")
    def test_a_killed_program_leaves_what_it_had_a_minute_before(self):
        app, environment = self.compile("#define _GNU_SOURCE\n" + HABITS, "-pthread", "-w"), self.environment("out")
        self.assertEqual(run(app, "sigkill", "out", cwd=self.folder, env=environment, timeout=90).returncode, -9)
        self.assertAlmostEqual(self.periods("sym", "-i", "out")["work"], 2e8, delta=4e7)

    def test_a_page_and_a_child_that_does_not_overwrite_it(self):
        self.tool(self.compile(FAMILY, "-pthread"), env=self.environment("page.html"))
        self.assertIn("<td>before_exec<td>app", (self.folder / "page.html").read_text())
        [child] = self.folder.glob("page.*.html")
        self.assertIn("<td>in_child<td>app", child.read_text())

    def test_a_profile_that_cannot_be_written_is_said_so(self):
        done = run("bash", "-c", "exit 3", env=self.environment("nowhere/out"))
        self.assertEqual(done.returncode, 3)
        self.assertIn("nowhere/out: No such file", done.stderr)

    def test_bash(self):
        self.same_as_without("bash", "-c", """trap 'echo end' EXIT
            for n in {3..16}; do eval "exec $n>>log"; for ((i = 0; i < 20000; i++)); do :; done; echo $n >&$n; done
            (cat log) | wc -l; rm log; ls /proc/$$/fd; exit 5""")
        self.check_stacks()

    def test_python(self):
        self.same_as_without(sys.executable, "-c", """if True:
            import hashlib, json, threading, zlib
            def work():
                for i in range(300):
                    hashlib.sha256(zlib.compress(json.dumps(list(range(5000))).encode())).digest()
            thread = threading.Thread(target=work)
            thread.start(), work(), thread.join(), print("done")""")
        self.check_stacks()

    @needs("node")
    def test_node(self):
        self.same_as_without("node", "--perf-basic-prof", "-e", """let n = 0;
            process.on("exit", () => require("fs").rmSync(`/tmp/perf-${process.pid}.map`));
            for (let k = 0; k < 1500; k++) n += JSON.stringify(Array.from({length: 500}, (_, i) => `${i * 7919 % 401}`)
              .sort((x, y) => x.match(/\\d+/)[0] - y.match(/\\d+/)[0])).length;
            console.log(n)""")
        self.check_stacks(0.9)

    @needs("sqlite3")
    def test_sqlite(self):
        self.same_as_without("sqlite3", ":memory:", "with recursive n(i) as (select 1 union all select i + 1 from n "
                             "limit 1500000) select count(distinct printf('%x', i * 7919 % 100003)) from n")
        self.check_stacks()

    def test_the_compiler(self):
        compiler = output(*CXX, "-print-prog-name=cc1plus").strip()
        if not shutil.which(compiler):
            self.skipTest("it needs g++")
        source = output(*CXX, "-E", "-xc++", "-", input='#include <regex>\nstd::regex pattern("a");')
        self.same_as_without(compiler, "-quiet", "-fpreprocessed", "-O1", "-frandom-seed=1", "-o", "-", input=source)
        self.check_stacks()

    @needs("redis-server", "redis-cli", "redis-benchmark")
    def test_redis(self):
        server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", "socket"], cwd=self.folder,
                                  env=self.environment("out.pb.gz"), stdout=subprocess.DEVNULL)
        self.addCleanup(server.kill)
        while not (self.folder / "socket").exists() and server.poll() is None:
            time.sleep(0.01)
        self.tool("redis-benchmark", "-s", "socket", "-q", "-n", "400000", "-P", "16", "-r", "100000", "-t", "set,zadd")
        self.assertEqual(self.tool("redis-cli", "-s", "socket", input="set a 7\nbgsave\nget a\n"),
                         "OK\nBackground saving started\n7\n")
        self.tool("redis-cli", "-s", "socket", "shutdown")
        self.assertEqual(server.wait(), 0)
        self.check_stacks()
