"""heap.so gives the figures that arithmetic and heaptrack do, over glibc's allocator and jemalloc."""
import ctypes.util
import json
import os
import re
import signal
import subprocess
import time

from harness import BUILD, CXX, plain_only, run
from program_case import ProgramCase, needs

HEAP, CPU = BUILD / "lib/perfhist/heap.so", BUILD / "lib/perfhist/cpu.so"
LIBRARY = """#include <stdlib.h>
void* kept; __attribute__((constructor)) void early(void) { free(malloc(5)); kept = malloc(77); }"""
KINDS = r"""#include <malloc.h>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <thread>
struct alignas(256) Wide { char bytes[512]; };
extern "C" {
extern void* kept;
void plain() { kept = calloc(10, 100); }
void resized() { void* p = realloc(malloc(30), 70); if (realloc(p, SIZE_MAX / 2) != nullptr) abort(); }
void emptied() { free(reallocarray(nullptr, 3, 5)); kept = realloc(malloc(8), 0); }
void aligned() { free(aligned_alloc(64, 128)); if (posix_memalign(&kept, 64, 200) != 0) abort();
                 free(memalign(32, 40)); }
void objects() { delete new Wide; kept = new (std::nothrow) char[33]; delete[] new int[5]; }
void refused() { try { kept = new char[SIZE_MAX / 4]; } catch (const std::bad_alloc&) {} }
void large() { free(malloc(1 << 20)); }
}
int main() {
  for (int i = 0; i < 50; ++i) plain(), resized(), emptied(), aligned(), std::thread(objects).join();
  refused(), large(), plain();
}"""
FAMILY = r"""#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define KEEP(name, size) void* name(void* unused) { return malloc(size); }
KEEP(inherited, 100) KEEP(in_child, 20) KEEP(after_exec, 3)
void* churn(void* unused) { for (;;) free(malloc(1)); }
int main(int argc, char** argv) {
  pthread_t thread;
  if (argc > 1 && *argv[1] == 'c') churn(inherited(0));
  if (argc > 1) after_exec(0), pthread_exit(0);
  inherited(0), pthread_create(&thread, 0, churn, 0);
  for (int i = 0; i < 5; i++, wait(0)) if (fork() == 0) in_child(0), _exit(0);
  return execv(argv[0], (char*[]){argv[0], "again", 0});
}"""
MODULE = r"""#include <stdlib.h>
#include <string.h>
static int (*reply)(void*, long long);
int remember_forever(void* ctx, void** argv, int argc) { memset(malloc(1000), 1, 1000); return reply(ctx, 1); }
int RedisModule_OnLoad(void* ctx, void** argv, int argc) {
  int (*find)(const char*, void*) = *(void**)ctx, (*name)(), (*create)();
  find("RedisModule_SetModuleAttribs", &name), find("RedisModule_CreateCommand", &create);
  find("RedisModule_ReplyWithLongLong", &reply), name(ctx, "leaky", 1, 1);
  return create(ctx, "leak", remember_forever, "", 0, 0, 0);
}"""
COPIES = r"""#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <dlfcn.h>
static __thread long copies;
static long (*next)();
long syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (!next) next = dlsym((void*)-1, "syscall");
  copies += number == SYS_process_vm_readv;
  return next(number, a, b, c, d, e, f);
}
int main(void) {
  long before = 0;
  for (int turn = 0; turn < 1000; turn++) { if (turn == 10) before = copies; free(malloc(1)); }
  printf("%d %ld", before > 0, copies - before);
}"""
QUERIES = """create table t(a integer primary key, b text);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
  insert into t select i, printf('%08d', i * 7919 % 10007) from n;
create index by_b on t(b); select count(distinct b), max(b) from t;"""


@plain_only("ASan must be the first library")
class HeapProfiler(ProgramCase):
    def environment(self, name="out.pb.gz", preload=HEAP, **more):
        return os.environ | {"LD_PRELOAD": str(preload), "PERFHIST_OUT": str(self.folder / name),
                             "PERFHIST_HEAP_INTERVAL": "1"} | more

    def figures(self, event, *flags, name="out.pb.gz"):
        return self.periods("sym", "-i", name, "-e", event, *flags)

    def check_kinds(self, *libraries):
        self.compile(LIBRARY, "-shared", "-fPIC", "-fno-builtin", name="libearly.so")
        app = self.compile(KINDS, "-w", "-fno-builtin", "./libearly.so", "-Wl,--no-as-needed", *libraries,
                           compiler=CXX[0], suffix="cpp")
        self.tool(app, env=self.environment())
        own = "-S", "early,plain,resized,emptied,aligned,objects,large"
        in_use = {"early": 77, "plain": 50000, "resized": 3500, "aligned": 10000, "objects": 1650}
        self.assertEqual(self.figures("alloc_space", *own),
                         {"early": 82, "plain": 51000, "resized": 5000, "emptied": 50 * 23, "aligned": 50 * 368,
                          "objects": 50 * 565, "large": 1 << 20})
        self.assertEqual(self.figures("inuse_space", *own), in_use | {"plain": 51000})
        self.assertEqual(self.figures("peak_space", *own), in_use | {"large": 1 << 20})
        self.assertEqual(self.figures("alloc_objects", "-S", "aligned,objects"), {"aligned": 150, "objects": 150})
        self.assertEqual(self.warnings("-i", "out.pb.gz").count("estimates"), 0)

    def test_each_kind_of_allocation(self):
        self.check_kinds()

    def test_each_kind_over_jemalloc(self):
        if not ctypes.util.find_library("jemalloc"):
            self.skipTest("jemalloc is not installed")
        self.check_kinds("-l:libjemalloc.so.2")

    def test_a_known_stack_needs_no_system_call_where_the_loader_is_listed_early(self):
        loader = re.search(r"/\S*/ld-linux\S*", self.tool("ldd", "/bin/sh"))[0]
        app = self.compile(COPIES, "-w", "-fno-builtin", "-rdynamic", "-Wl,--no-as-needed", loader)
        self.assertEqual(self.tool(app, env=self.environment()), "1 0")

    def test_the_first_sample_may_come_while_the_locale_is_locked(self):
        app = self.compile('#include <locale>\nint main() { std::locale::global(std::locale("C.UTF-8")); }',
                           compiler=CXX[0], suffix="cpp")
        for _ in range(60):
            for program in [app], ["cat", "/dev/null"]:
                self.tool(*program, env=self.environment(PERFHIST_HEAP_INTERVAL="20000", LANG="C.UTF-8"), timeout=4)

    def test_a_c_program_has_nothing_of_the_profiler_and_a_whole_jemalloc(self):
        app = self.compile("""#include <stdlib.h>
            __attribute__((weak)) void* mallocx(size_t, int); __attribute__((weak)) size_t nallocx(size_t, int);
            int main(void) { return malloc(mallocx ? nallocx(9, 0) : 9) == NULL; }""", "-fno-builtin")
        self.tool(app, env=self.environment())
        self.assertEqual(self.figures("inuse_space"), {"main": 9})

    def test_over_tcmalloc_all_threads_share_their_descriptors(self):
        if not ctypes.util.find_library("tcmalloc"):
            self.skipTest("tcmalloc is not installed")
        script = "sleep 0.3; for task in /proc/$$/task/*; do test -e $task/fd/1 && echo shared; done; true"
        for profiler in HEAP, CPU:
            environment = self.environment(preload=f"{profiler} libtcmalloc.so.4")
            self.assertEqual(self.tool("bash", "-c", script, env=environment).split(), ["shared"] * 2)

    def test_an_exec_before_any_sample_is_quiet(self):
        done = run("sh", "-c", "exec /bin/true", env=self.environment(PERFHIST_HEAP_INTERVAL=str(1 << 40)))
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_forks_and_an_exec(self):
        self.tool(self.compile(FAMILY, "-fno-builtin"), env=self.environment(), timeout=60)
        own = "-S", "inherited,in_child,after_exec"
        self.assertEqual(self.figures("alloc_space", *own), {"inherited": 100, "after_exec": 3})
        self.assertEqual(self.figures("inuse_space", *own), {"after_exec": 3})
        children = list(self.folder.glob("out.[0-9]*"))
        self.assertEqual(len(children), 5)
        self.assertEqual(self.figures("alloc_space", *own, name=children[0]), {"in_child": 20})
        self.assertEqual(self.figures("inuse_space", *own, name=children[0]), {"inherited": 100, "in_child": 20})

    def test_a_server_saves_at_intervals_and_when_it_is_ended(self):
        app = self.compile(FAMILY, "-fno-builtin")
        for round in range(6):  # The signal may come while the thread is inside the heap.
            name = f"{round}.%n.pb.gz"
            server = subprocess.Popen([app, "churn"], env=self.environment(name, PERFHIST_SAVE_EVERY="1"))
            self.addCleanup(server.kill)
            time.sleep(0.3)
            while round == 0 and not (self.folder / "0.2.pb.gz").exists():
                time.sleep(0.05)
            server.terminate()
            self.assertEqual(server.wait(20), -signal.SIGTERM)
            self.assertEqual(self.figures("inuse_space", "-S", "inherited", name=f"{round}.1.pb.gz"),
                             {"inherited": 100})

    def test_beside_the_cpu_profiler(self):
        self.tool(self.compile(FAMILY, "-fno-builtin"), env=self.environment(preload=f"{CPU}:{HEAP}"), timeout=60)
        self.assertEqual(self.figures("inuse_space", "-S", "after_exec", name="heap.out.pb.gz"), {"after_exec": 3})
        self.assertEqual([event["name"] for event in self.json("report", "-i", "out.pb.gz")["events"]], ["cpu"])

    def test_what_it_cannot_do_it_says(self):
        own = self.compile("char pool[1 << 20]; long used; int main() {}\n"
                           "void* malloc(long size) { return pool + (used += size + 15 & -16) - (size + 15 & -16); }\n"
                           "void free(void* p) {}", "-w", "-rdynamic")
        for program, interval, cause in ("true", "512k", "whole number"), (own, "1", "a malloc of its own"):
            done = run(program, env=self.environment(PERFHIST_HEAP_INTERVAL=interval))
            self.assertEqual((done.returncode, list(self.folder.glob("out*"))), (0, []))
            self.assertIn(cause, done.stderr)

    @needs("redis-server", "redis-benchmark")
    def test_a_leak_in_redis_under_load(self):
        module, socket = self.compile(MODULE, "-w", "-shared", "-fPIC", name="leaky.so"), self.folder / "socket"
        server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", socket, "--save", "", "--loadmodule",
                                   module], stdout=subprocess.DEVNULL, cwd=self.folder,
                                  env=self.environment("out.otlp", PERFHIST_HEAP_INTERVAL=""))
        self.addCleanup(server.kill)
        while not socket.exists():
            time.sleep(0.02)
        for _ in range(10):
            self.tool("redis-benchmark", "-s", socket, "-n", "5000", "-r", "1000", "-t", "set,get,lpush,lpop", "-q")
            self.tool("redis-benchmark", "-s", socket, "-n", "1000", "-q", "leak")
        server.terminate()
        server.wait(20)
        # The leak has 19 samples on average, and 5 to 45 in all but one of 30,000 runs.
        leaked = self.figures("inuse_space", name="out.otlp")["remember_forever"]
        self.assertTrue(2.6e6 < leaked < 24e6, leaked)
        done = self.perfhist("timeline", "--json", "-i", "out.otlp")
        self.assertEqual(json.loads(done.stdout)["growths"][0]["frames"][0]["function"], "remember_forever")
        self.assertIn("estimates", done.stderr)
        self.assertRegex(self.output("timeline", "-i", "out.otlp"),
                         r"only grow:\n  by [\d.]+ MB.*\n.* > remember_forever\n")

    @needs("heaptrack", "sqlite3")
    def test_sqlite_as_heaptrack_sees_it(self):
        self.tool("sqlite3", ":memory:", QUERIES, env=self.environment())
        self.tool("heaptrack", "-o", "peer", "sqlite3", ":memory:", QUERIES)

        def by_function(cost):
            self.tool("heaptrack_print", *self.folder.glob("peer.*"), "--flamegraph-cost-type", cost, "-F", "folded")
            return self.inclusive((self.folder / "folded").read_text())

        for event, cost in ("alloc_objects", "allocations"), ("peak_space", "peak"), ("inuse_space", "leaked"):
            ours = self.inclusive(self.output("export", "--to", "folded", "-i", "out.pb.gz", "-e", event))
            self.assertEqual(ours, by_function(cost), event)
            self.assertTrue(ours or cost == "leaked")

    def inclusive(self, folded):
        """By the stack of SQLite's named functions."""
        sums = {}
        for line in folded.splitlines():
            stack, figure = line.rsplit(" ", 1)
            if names := tuple(re.findall(r"\bsqlite3\w+", stack)):
                sums[names] = sums.get(names, 0) + int(figure)
        return {names: figure for names, figure in sums.items() if figure}
