/*
 * branchrec: make a "perf record -b" style perf.data file without a PMU.
 *
 *     cc -O2 -D_GNU_SOURCE -Wall -Wextra -o branchrec branchrec.c
 *     ./branchrec [options] PROGRAM [ARGS...]       (--help lists the options)
 *
 * THE BRANCHES ARE REAL. THE CYCLE COUNTS AND MISPREDICT FLAGS ARE A MODEL.
 * PROGRAM really runs, one instruction at a time under ptrace, so every address
 * in the output was executed, in that order. Nothing is timed: the files are
 * test input for analysis tools and say nothing about speed on any real CPU.
 *
 * Cycle model
 *   - An instruction costs 1 cycle, a multiply 3, a divide or square root 25.
 *     There are no caches and no overlap between instructions.
 *   - A mispredicted branch adds 15 cycles to the instruction after it, so the
 *     penalty shows in the *next* branch record.
 *   - A record's cycle count covers everything since the previous record, its
 *     own branch included, and saturates at 65535.
 *   - Every --period cycles there is a sample. Its ip is the instruction that
 *     was in progress (no skid); its branch stack is the last 32 taken branches
 *     before that instruction, newest first. One cycle is one nanosecond.
 *
 * Mispredict model
 *   - Conditional branch: its own 2-bit counter, at first weakly not-taken. A
 *     mispredicted fall-through pays the penalty but leaves no record to flag.
 *   - Indirect jump or call: predicted to go where it went last time.
 *   - Direct jump, direct call, return: always predicted.
 *
 * Address randomisation is turned off and the pid and start time are fixed, so
 * the same command on a deterministic program writes the same bytes.
 *
 * Limits
 *   - x86-64 Linux. Needs objdump on PATH to decode the executable.
 *   - Only the main executable is decoded. Library code costs 1 cycle per
 *     instruction and is sampled, but of its branches only those that land in
 *     the executable are recorded.
 *   - Only the first thread is traced, from main() (or --start) until that
 *     function returns or the program exits or execs. The program then runs to
 *     its end untraced.
 *   - Signals are passed on, except SIGTRAP. The step that delivers one is not
 *     counted.
 *   - Stepping is slow: tens of thousands of instructions a second in a VM.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#if !defined(__x86_64__) || !defined(__linux__)
#error "branchrec runs on x86-64 Linux only"
#endif

enum {
  COST_PLAIN = 1,
  COST_MULTIPLY = 3,
  COST_DIVIDE = 25,
  COST_MISPREDICT = 15,
  RING_SIZE = 32,
  MAX_FRAMES = 127,
  RECORDED_PID = 1000,
  SAMPLES_PER_ROUND = 512,
};
#define START_TIME_NS UINT64_C(1000000000)

static struct {
  const char *output, *truth, *start;
  uint64_t period, repeat, max_steps;
  bool callchain;
} opt = {.output = "perf.data", .period = 101, .repeat = 1, .max_steps = UINT64_MAX};

/* ---- Utilities ---------------------------------------------------------- */

__attribute__((noreturn, format(printf, 1, 2))) static void die(const char* format, ...) {
  va_list args;
  va_start(args, format);
  fputs("branchrec: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  exit(1);
}

static void* allocated(void* p) {
  if (!p) die("out of memory");
  return p;
}

static FILE* open_file(const char* path, const char* mode) {
  FILE* f = fopen(path, mode);
  if (!f) die("%s: %s", path, strerror(errno));
  return f;
}

static void close_output(FILE* f, const char* path) {
  bool failed = ferror(f);
  if (fclose(f) || failed) die("%s: write failed: %s", path, strerror(errno));
}

static bool starts_with(const char* s, const char* prefix) { return !strncmp(s, prefix, strlen(prefix)); }

/* A growing byte buffer, also used as an array of structs. */
struct buf {
  char* data;
  size_t size, capacity;
};

static void put(struct buf* b, const void* bytes, size_t n) {
  if (b->size + n > b->capacity) {
    b->capacity = 2 * (b->size + n);
    b->data = allocated(realloc(b->data, b->capacity));
  }
  if (n) memcpy(b->data + b->size, bytes, n);
  b->size += n;
}

static void put32(struct buf* b, uint32_t v) { put(b, &v, sizeof v); }
static void put64(struct buf* b, uint64_t v) { put(b, &v, sizeof v); }

/* The size of a string with its NUL, rounded up to 8 bytes. */
static size_t padded_size(const char* s) { return (strlen(s) + 8) & ~(size_t)7; }

static void put_padded(struct buf* b, const char* s) {
  static const char zeros[8];
  put(b, s, strlen(s));
  put(b, zeros, padded_size(s) - strlen(s));
}

/* ---- ELF files ---------------------------------------------------------- */

static bool read_at(int fd, void* out, size_t n, uint64_t offset) {
  return pread(fd, out, n, (off_t)offset) == (ssize_t)n;
}

struct elf_info {
  uint64_t entry;
  uint8_t build_id[20];
  uint8_t build_id_size; /* 0 if there is none */
};

static void find_build_id(int fd, const Elf64_Phdr* notes, struct elf_info* info) {
  uint64_t mask = notes->p_align == 8 ? 7 : 3;
  struct {
    Elf64_Nhdr h;
    char name[4];
  } note;

  for (uint64_t at = 0; at + sizeof note <= notes->p_filesz;) {
    if (!read_at(fd, &note, sizeof note, notes->p_offset + at)) return;
    uint64_t desc = (at + sizeof note.h + note.h.n_namesz + mask) & ~mask;
    if (note.h.n_type == NT_GNU_BUILD_ID && !memcmp(note.name, "GNU", 4) &&
        note.h.n_descsz <= sizeof info->build_id &&
        read_at(fd, info->build_id, note.h.n_descsz, notes->p_offset + desc))
      info->build_id_size = (uint8_t)note.h.n_descsz;
    at = (desc + note.h.n_descsz + mask) & ~mask;
  }
}

/* Returns false unless path is a readable x86-64 ELF file. */
static bool read_elf(const char* path, struct elf_info* info) {
  Elf64_Ehdr eh;
  Elf64_Phdr ph;
  int fd = open(path, O_RDONLY);

  memset(info, 0, sizeof *info);
  if (fd < 0) return false;
  bool ok = read_at(fd, &eh, sizeof eh, 0) && !memcmp(eh.e_ident, ELFMAG, SELFMAG) &&
            eh.e_ident[EI_CLASS] == ELFCLASS64 && eh.e_machine == EM_X86_64;
  if (ok) {
    info->entry = eh.e_entry;
    for (unsigned i = 0; i < eh.e_phnum; i++)
      if (read_at(fd, &ph, sizeof ph, eh.e_phoff + i * sizeof ph) && ph.p_type == PT_NOTE)
        find_build_id(fd, &ph, info);
  }
  close(fd);
  return ok;
}

/* ---- The instructions of the executable --------------------------------- */

enum kind { NOT_BRANCH, CONDITIONAL, DIRECT, INDIRECT, RETURN };

struct symbol {
  uint64_t address;
  char* name;
};

/* Exact totals for one run of code from a branch target to a taken branch. */
struct block {
  struct block* next;
  const struct insn* first; /* NULL if it began outside the executable */
  uint64_t count, cycles, min, max, mispredicts;
};

struct insn {
  uint64_t address; /* as linked; add load_bias for the run-time address */
  size_t symbol;    /* index into symbols */
  enum kind kind;
  unsigned length, cost;
  unsigned counter;     /* predictor state, CONDITIONAL */
  uint64_t last_target; /* predictor state, INDIRECT */
  struct block* blocks; /* the blocks that end here */
};

static struct symbol* symbols;
static struct insn* insns; /* sorted by address */
static size_t symbol_count, insn_count;
static uint64_t load_bias;

static bool is_prefix(const char* word) {
  static const char* const prefixes[] = {"addr32", "bnd",     "cs",  "data16", "ds",
                                         "lock",   "notrack", "rep", "repnz",  "repz"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (!strcmp(word, prefixes[i])) return true;
  return starts_with(word, "rex");
}

/* Sets kind and cost from AT&T assembly text such as "notrack jmp *%rax". */
static void classify(struct insn* insn, char* text) {
  const char* op = strtok(text, " \n");
  while (op && is_prefix(op)) op = strtok(NULL, " \n");
  insn->cost = COST_PLAIN;
  if (!op) return;
  const char* operand = strtok(NULL, " \n");

  if (starts_with(op, "jmp") || starts_with(op, "call"))
    insn->kind = operand && operand[0] == '*' ? INDIRECT : DIRECT;
  else if (op[0] == 'j' || starts_with(op, "loop"))
    insn->kind = CONDITIONAL;
  else if (starts_with(op, "ret"))
    insn->kind = RETURN;
  else if (strstr(op, "div") || strstr(op, "sqrt"))
    insn->cost = COST_DIVIDE;
  else if (strstr(op, "mul"))
    insn->cost = COST_MULTIPLY;
}

static int compare_insns(const void* a, const void* b) {
  uint64_t x = ((const struct insn*)a)->address, y = ((const struct insn*)b)->address;
  return (x > y) - (x < y);
}

/*
 * Fills symbols and insns from the two kinds of objdump line that matter:
 *     0000000000001139 <main>:
 *         1139:<tab>48 89 e5   <tab>mov    %rsp,%rbp
 */
static void disassemble(const char* path) {
  int fds[2], status;

  const pid_t pid = pipe2(fds, O_CLOEXEC) ? -1 : fork();
  if (pid < 0) die("cannot start objdump: %s", strerror(errno));
  if (pid == 0) {
    dup2(fds[1], STDOUT_FILENO);
    execlp("objdump", "objdump", "-d", "--insn-width=15", path, (char*)NULL);
    perror("branchrec: objdump");
    _exit(127);
  }
  close(fds[1]);

  FILE* listing = allocated(fdopen(fds[0], "r"));
  struct buf symbol_buf = {0}, insn_buf = {0};
  char* line = NULL;
  size_t capacity = 0;

  while (getline(&line, &capacity, listing) > 0) {
    char* rest;
    uint64_t address = strtoull(line, &rest, 16);

    char* name_end = starts_with(rest, " <") ? strrchr(rest, '>') : NULL;
    char* end = starts_with(rest, ":\t") ? strchr(rest + 2, '\t') : NULL;
    if (name_end) {
      *name_end = '\0';
      struct symbol symbol = {address, allocated(strdup(rest + 2))};
      put(&symbol_buf, &symbol, sizeof symbol);
      symbol_count++;
    } else if (symbol_count && end) {
      struct insn insn = {.address = address, .symbol = symbol_count - 1, .counter = 1};
      for (char* byte = rest + 2; byte < end && *byte != ' '; byte += 3) insn.length++;
      classify(&insn, end + 1);
      put(&insn_buf, &insn, sizeof insn);
      insn_count++;
    }
  }
  free(line);
  fclose(listing);
  if (waitpid(pid, &status, 0) < 0 || status != 0 || !insn_count) die("%s: cannot disassemble", path);
  symbols = (struct symbol*)symbol_buf.data;
  insns = (struct insn*)insn_buf.data;
  qsort(insns, insn_count, sizeof *insns, compare_insns);
}

/* The instruction at a run-time address; NULL outside the executable. */
static struct insn* find_insn(uint64_t ip) {
  struct insn key = {.address = ip - load_bias};
  return bsearch(&key, insns, insn_count, sizeof *insns, compare_insns);
}

static const struct symbol* find_symbol(const char* name) {
  for (size_t i = 0; i < symbol_count; i++)
    if (!strcmp(symbols[i].name, name)) return &symbols[i];
  return NULL;
}

/* ---- The model CPU ------------------------------------------------------ */

static struct {
  uint64_t steps, cycles, branches, mispredicts;
  uint64_t penalty;               /* owed by the next instruction */
  uint64_t block_start_cycles;    /* value of cycles at the last record */
  const struct insn* block_first; /* target of the last record */
  struct perf_branch_entry ring[RING_SIZE];
} cpu;

/* Trains the predictor on one branch and says whether it had guessed right. */
static bool predict(struct insn* insn, bool taken, uint64_t target) {
  bool right = true;

  if (insn->kind == CONDITIONAL) {
    right = (insn->counter >= 2) == taken;
    if (taken && insn->counter < 3)
      insn->counter++;
    else if (!taken && insn->counter > 0)
      insn->counter--;
  } else if (insn->kind == INDIRECT) {
    right = insn->last_target == target;
    insn->last_target = target;
  }
  return right;
}

static void count_block(struct insn* last, uint64_t cycles, bool predicted) {
  struct block* b = last->blocks;

  while (b && b->first != cpu.block_first) b = b->next;
  if (!b) {
    b = allocated(malloc(sizeof *b));
    *b = (struct block){.next = last->blocks, .first = cpu.block_first, .min = cycles};
    last->blocks = b;
  }
  b->count++;
  b->cycles += cycles;
  b->mispredicts += !predicted;
  if (cycles < b->min) b->min = cycles;
  if (cycles > b->max) b->max = cycles;
}

/* Accounts for the instruction at ip (insn, if known) having led to next_ip. */
static void retire(struct insn* insn, uint64_t ip, uint64_t next_ip) {
  bool taken = false, predicted = true;

  if (!insn) {
    taken = find_insn(next_ip) != NULL; /* library code entering the executable */
  } else if (insn->kind != NOT_BRANCH) {
    taken = insn->kind != CONDITIONAL || next_ip != ip + insn->length;
    predicted = predict(insn, taken, next_ip);
  }
  cpu.steps++;
  cpu.mispredicts += !predicted;
  cpu.penalty = predicted ? 0 : COST_MISPREDICT;
  if (!taken) return;

  uint64_t cycles = cpu.cycles - cpu.block_start_cycles;
  struct perf_branch_entry* entry = &cpu.ring[cpu.branches++ % RING_SIZE];
  entry->from = ip;
  entry->to = next_ip;
  entry->predicted = predicted;
  entry->mispred = !predicted;
  entry->cycles = cycles > UINT16_MAX ? UINT16_MAX : (uint16_t)cycles;
  if (insn) count_block(insn, cycles, predicted);
  cpu.block_start_cycles = cpu.cycles;
  cpu.block_first = find_insn(next_ip);
}

/* ---- perf.data records -------------------------------------------------- */

static struct buf setup_records; /* COMM and MMAP2 */
static struct buf build_ids;     /* body of the build-id header section */
static struct buf samples;       /* SAMPLE records, times not yet filled in */
static uint64_t sample_count;

/* The fixed start of a SAMPLE record, given the sample_type of make_attr(). */
struct sample_head {
  struct perf_event_header header;
  uint64_t ip;
  uint32_t pid, tid;
  uint64_t time, period;
};

static size_t begin_record(struct buf* b, uint32_t type, uint16_t misc) {
  struct perf_event_header header = {.type = type, .misc = misc};
  put(b, &header, sizeof header);
  return b->size - sizeof header;
}

static void end_record(struct buf* b, size_t start) {
  uint16_t size = (uint16_t)(b->size - start);
  memcpy(b->data + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

static void put_pid_tid(struct buf* b) {
  put32(b, RECORDED_PID);
  put32(b, RECORDED_PID);
}

/* Ends a COMM or MMAP2 record with its name and the sample_id_all trailer. */
static void end_setup_record(size_t start, const char* name) {
  put_padded(&setup_records, name);
  put_pid_tid(&setup_records);
  put64(&setup_records, START_TIME_NS);
  end_record(&setup_records, start);
}

static void add_build_id(const char* path) {
  enum { MISC_HAS_BUILD_ID_SIZE = 1 << 15 };
  struct elf_info elf;

  if (path[0] != '/' || !read_elf(path, &elf) || !elf.build_id_size) return;
  size_t start = begin_record(&build_ids, 0, PERF_RECORD_MISC_USER | MISC_HAS_BUILD_ID_SIZE);
  put32(&build_ids, UINT32_MAX); /* pid -1: the host, not a guest */
  put(&build_ids, elf.build_id, sizeof elf.build_id);
  put32(&build_ids, elf.build_id_size); /* a size byte and three reserved ones */
  put_padded(&build_ids, path);
  end_record(&build_ids, start);
}

static FILE* open_proc(pid_t pid, const char* name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
  return open_file(path, "r");
}

/* Replaces setup_records and build_ids with the process's name and code maps. */
static void describe_process(pid_t pid) {
  struct buf* b = &setup_records;
  char line[PATH_MAX + 128];
  FILE* f = open_proc(pid, "comm");

  b->size = build_ids.size = 0;
  if (!fgets(line, sizeof line, f)) die("cannot read the program's name");
  fclose(f);
  line[strcspn(line, "\n")] = '\0';
  size_t start = begin_record(b, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
  put_pid_tid(b);
  end_setup_record(start, line);

  f = open_proc(pid, "maps");
  while (fgets(line, sizeof line, f)) {
    uint64_t low, high, offset;
    char perms[5];
    int name_at = 0;

    line[strcspn(line, "\n")] = '\0';
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &low, &high, perms, &offset,
               &name_at) != 4 ||
        !name_at || perms[2] != 'x')
      continue;
    const char* name = line[name_at] ? line + name_at : "//anon";
    start = begin_record(b, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
    put_pid_tid(b);
    put64(b, low);
    put64(b, high - low);
    put64(b, offset);
    for (int i = 0; i < 3; i++) put64(b, 0); /* device, inode, generation: they would differ between runs */
    put32(b, PROT_READ | PROT_EXEC);
    put32(b, MAP_PRIVATE);
    end_setup_record(start, name);
    add_build_id(name);
  }
  fclose(f);
}

static bool peek(pid_t pid, uint64_t address, uint64_t* value) {
  errno = 0;
  *value = (uint64_t)ptrace(PTRACE_PEEKDATA, pid, address, NULL);
  return errno == 0;
}

/*
 * Walks the frame pointers below stack_top. As in the kernel's walk, the caller
 * is missed while a function has no frame of its own.
 */
static void put_callchain(pid_t pid, const struct user_regs_struct* regs, uint64_t stack_top) {
  uint64_t chain[1 + MAX_FRAMES] = {PERF_CONTEXT_USER, regs->rip};
  uint64_t n = 2, lowest = regs->rsp, frame = regs->rbp;

  while (n < 1 + MAX_FRAMES && frame >= lowest && frame < stack_top) {
    lowest = frame + 16;
    if (!peek(pid, frame + 8, &chain[n]) || !peek(pid, frame, &frame)) break;
    n++;
  }
  put64(&samples, n);
  put(&samples, chain, n * sizeof *chain);
}

static void take_sample(pid_t pid, const struct user_regs_struct* regs, uint64_t stack_top) {
  struct sample_head head = {
      .header = {.type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_USER},
      .ip = regs->rip,
      .pid = RECORDED_PID,
      .tid = RECORDED_PID,
      .period = opt.period,
  };
  size_t start = samples.size;
  uint64_t depth = cpu.branches < RING_SIZE ? cpu.branches : RING_SIZE;

  put(&samples, &head, sizeof head);
  if (opt.callchain) put_callchain(pid, regs, stack_top);
  put64(&samples, depth);
  for (uint64_t age = 1; age <= depth; age++)
    put(&samples, &cpu.ring[(cpu.branches - age) % RING_SIZE], sizeof *cpu.ring);
  end_record(&samples, start);
  sample_count++;
}

/* ---- Tracing ------------------------------------------------------------ */

static void request(unsigned what, pid_t pid, uint64_t address, uint64_t data) {
  if (ptrace(what, pid, address, data) < 0) die("ptrace: %s", strerror(errno));
}

static int wait_for(pid_t pid) {
  int status;
  if (waitpid(pid, &status, 0) < 0) die("waitpid: %s", strerror(errno));
  return status;
}

/* The PTRACE_EVENT_* behind a stop, or 0. */
static int stop_event(int status) { return status >> 16; }

/* Starts the program and leaves it stopped just after its exec. */
static pid_t launch(char** argv) {
  pid_t pid = fork();

  if (pid < 0) die("fork: %s", strerror(errno));
  if (pid == 0) {
    if (personality(ADDR_NO_RANDOMIZE) < 0)
      perror("branchrec: addresses will vary between runs: personality");
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0) {
      perror("branchrec: ptrace");
      _exit(127);
    }
    execvp(argv[0], argv);
    fprintf(stderr, "branchrec: %s: %s\n", argv[0], strerror(errno));
    _exit(127);
  }
  if (!WIFSTOPPED(wait_for(pid))) exit(1);
  request(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT);
  return pid;
}

/* Decodes the executable and returns the run-time address to start tracing at. */
static uint64_t load_program(pid_t pid) {
  char exe[64];
  struct elf_info elf;
  Elf64_auxv_t aux;

  snprintf(exe, sizeof exe, "/proc/%d/exe", (int)pid);
  if (!read_elf(exe, &elf)) die("the program is not an x86-64 ELF executable");
  disassemble(exe);

  FILE* f = open_proc(pid, "auxv");
  while (fread(&aux, sizeof aux, 1, f) == 1)
    if (aux.a_type == AT_ENTRY) load_bias = aux.a_un.a_val - elf.entry;
  fclose(f);

  const struct symbol* start = find_symbol(opt.start ? opt.start : "main");
  if (!start && opt.start) die("the program has no function named %s", opt.start);
  return load_bias + (start ? start->address : elf.entry);
}

/* Runs at full speed up to address, using a temporary int3. */
static void run_to(pid_t pid, uint64_t address, struct user_regs_struct* regs) {
  uint64_t original;
  int pending_signal = 0;

  if (!peek(pid, address, &original)) die("cannot read the program's code: %s", strerror(errno));
  request(PTRACE_POKEDATA, pid, address, (original & ~UINT64_C(0xff)) | 0xcc);
  do {
    request(PTRACE_CONT, pid, 0, (uint64_t)pending_signal);
    int status = wait_for(pid);
    if (!WIFSTOPPED(status) || stop_event(status))
      die("the program ended before reaching the start function");
    pending_signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
    request(PTRACE_GETREGS, pid, 0, (uint64_t)regs);
  } while (pending_signal || regs->rip != address + 1);
  request(PTRACE_POKEDATA, pid, address, original);
  regs->rip = address;
  request(PTRACE_SETREGS, pid, 0, (uint64_t)regs);
}

/* Steps through the program from start, and returns its final wait status. */
static int trace(pid_t pid, uint64_t start) {
  struct user_regs_struct regs, next;
  int status = 0, pending_signal = 0;

  run_to(pid, start, &regs);
  describe_process(pid);
  cpu.block_first = find_insn(start);
  const uint64_t stack_top = regs.rsp;

  while (cpu.steps < opt.max_steps) {
    bool delivering = pending_signal != 0;

    request(PTRACE_SINGLESTEP, pid, 0, (uint64_t)pending_signal);
    pending_signal = 0;
    status = wait_for(pid);
    if (!WIFSTOPPED(status)) return status;
    if (stop_event(status)) break;
    if (WSTOPSIG(status) != SIGTRAP) pending_signal = WSTOPSIG(status);
    request(PTRACE_GETREGS, pid, 0, (uint64_t)&next);

    if (!delivering && !pending_signal) {
      struct insn* insn = find_insn(regs.rip);

      cpu.cycles += cpu.penalty + (insn ? insn->cost : COST_PLAIN);
      while (sample_count < cpu.cycles / opt.period) take_sample(pid, &regs, stack_top);
      retire(insn, regs.rip, next.rip);
      if (insn && insn->kind == RETURN && regs.rsp == stack_top) break; /* the start function has returned */
    }
    regs = next;
  }
  if (stop_event(status) != PTRACE_EVENT_EXEC)
    describe_process(pid); /* again, for libraries loaded meanwhile */
  request(PTRACE_DETACH, pid, 0, (uint64_t)pending_signal);
  return wait_for(pid);
}

/* ---- Output files ------------------------------------------------------- */

/* From the perf.data format: bits of the header's feature map, and a record type. */
enum {
  FEATURE_BUILD_ID = 2,
  FEATURE_ARCH = 6,
  FEATURE_NRCPUS = 7,
  FEATURE_CPUDESC = 8,
  FEATURE_CMDLINE = 11,
  FEATURE_EVENT_DESC = 12,
  FEATURE_BRANCH_STACK = 15,
  FEATURE_SAMPLE_TIME = 21,
  FEATURE_LIMIT,
  RECORD_FINISHED_ROUND = 68,
};

struct section {
  uint64_t offset, size;
};

struct file_header {
  char magic[8];
  uint64_t size, attr_size;
  struct section attrs, data, event_types;
  uint64_t features[4];
};

/* The attr has a fixed, old size, so perf can be older than the system headers. */
static struct perf_event_attr make_attr(void) {
  return (struct perf_event_attr){
      .type = PERF_TYPE_HARDWARE,
      .size = PERF_ATTR_SIZE_VER5,
      .config = PERF_COUNT_HW_CPU_CYCLES,
      .sample_period = opt.period,
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                     PERF_SAMPLE_BRANCH_STACK | (opt.callchain ? PERF_SAMPLE_CALLCHAIN : 0),
      .exclude_kernel = 1,
      .exclude_hv = 1,
      .mmap = 1,
      .mmap2 = 1,
      .comm = 1,
      .comm_exec = 1,
      .sample_id_all = 1,
      .branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
  };
}

static void put_string(struct buf* b, const char* s) {
  put32(b, (uint32_t)padded_size(s));
  put_padded(b, s);
}

/* Appends the body of a feature section; returns false for a feature not written. */
static bool put_feature(struct buf* b, int feature, int argc, char** argv) {
  struct perf_event_attr attr = make_attr();

  switch (feature) {
    case FEATURE_BUILD_ID: put(b, build_ids.data, build_ids.size); return build_ids.size != 0;
    case FEATURE_ARCH: put_string(b, "x86_64"); return true;
    case FEATURE_NRCPUS:
      put32(b, 1); /* available */
      put32(b, 1); /* online */
      return true;
    case FEATURE_CPUDESC: put_string(b, "branchrec (real branches, modelled cycles)"); return true;
    case FEATURE_CMDLINE:
      put32(b, (uint32_t)argc);
      for (int i = 0; i < argc; i++) put_string(b, argv[i]);
      return true;
    case FEATURE_EVENT_DESC:
      put32(b, 1); /* events */
      put32(b, attr.size);
      put(b, &attr, attr.size);
      put32(b, 0); /* ids */
      put_string(b, "cycles:u");
      return true;
    case FEATURE_BRANCH_STACK: return true; /* the bit alone is the message */
    case FEATURE_SAMPLE_TIME:
      put64(b, START_TIME_NS + opt.period);
      put64(b, START_TIME_NS + opt.period * sample_count * opt.repeat);
      return true;
    default: return false;
  }
}

/* FINISHED_ROUND records let a reader flush its time-ordering queue as it goes. */
static void write_samples(FILE* f) {
  const struct perf_event_header round = {.type = RECORD_FINISHED_ROUND, .size = sizeof round};
  uint64_t written = 0;

  for (uint64_t pass = 0; pass < opt.repeat && !ferror(f); pass++) {
    for (size_t at = 0; at < samples.size;) {
      struct sample_head* sample = (struct sample_head*)(samples.data + at);

      sample->time = START_TIME_NS + ++written * opt.period;
      fwrite(sample, sample->header.size, 1, f);
      at += sample->header.size;
      if (written % SAMPLES_PER_ROUND == 0) fwrite(&round, sizeof round, 1, f);
    }
  }
  fwrite(&round, sizeof round, 1, f);
}

/* Layout: header, attr, records, table of feature sections, their bodies. */
static void write_perf_data(int argc, char** argv) {
  static char io_buffer[1 << 20];
  const struct perf_event_attr attr = make_attr();
  const struct section no_ids = {0, 0};
  const uint64_t attr_size = attr.size + sizeof no_ids;
  const uint64_t rounds = sample_count * opt.repeat / SAMPLES_PER_ROUND + 1;
  struct file_header header = {
      .magic = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'},
      .size = sizeof header,
      .attr_size = attr_size,
      .attrs = {sizeof header, attr_size},
      .data = {sizeof header + attr_size,
               setup_records.size + samples.size * opt.repeat + rounds * sizeof(struct perf_event_header)},
  };
  struct section table[FEATURE_LIMIT];
  struct buf bodies = {0};
  size_t count = 0;

  for (int feature = 0; feature < FEATURE_LIMIT; feature++) {
    size_t start = bodies.size;
    if (put_feature(&bodies, feature, argc, argv)) {
      header.features[0] |= UINT64_C(1) << feature;
      table[count++] = (struct section){start, bodies.size - start};
    }
  }
  for (size_t i = 0; i < count; i++)
    table[i].offset += header.data.offset + header.data.size + count * sizeof *table;

  FILE* f = open_file(opt.output, "wb");
  setvbuf(f, io_buffer, _IOFBF, sizeof io_buffer);
  fwrite(&header, sizeof header, 1, f);
  fwrite(&attr, attr.size, 1, f);
  fwrite(&no_ids, sizeof no_ids, 1, f);
  fwrite(setup_records.data, setup_records.size, 1, f);
  write_samples(f);
  fwrite(table, sizeof *table, count, f);
  fwrite(bodies.data, bodies.size, 1, f);
  close_output(f, opt.output);
  free(bodies.data);
}

static void print_location(FILE* f, const struct insn* insn) {
  if (insn)
    fprintf(f, "%s+0x%" PRIx64 "\t", symbols[insn->symbol].name,
            insn->address - symbols[insn->symbol].address);
  else
    fputs("[outside]\t", f);
}

/* Every block of the traced run, counted exactly: no sampling, no --repeat. */
static void write_truth(void) {
  FILE* f = open_file(opt.truth, "w");

  fputs("first\tlast\tcount\tcycles\tmean\tmin\tmax\tmispredicted\n", f);
  for (size_t i = 0; i < insn_count; i++) {
    for (const struct block* b = insns[i].blocks; b; b = b->next) {
      print_location(f, b->first);
      print_location(f, &insns[i]);
      fprintf(f, "%" PRIu64 "\t%" PRIu64 "\t%.2f\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", b->count,
              b->cycles, (double)b->cycles / (double)b->count, b->min, b->max, b->mispredicts);
    }
  }
  close_output(f, opt.truth);
}

/* ---- Command line ------------------------------------------------------- */

static const char usage[] =
    "usage: branchrec [options] PROGRAM [ARGS...]\n"
    "Records PROGRAM's real branches, with modelled cycle counts, as perf.data.\n"
    "  -o, --output FILE   where to write (default perf.data)\n"
    "  -c, --period N      model cycles between samples (default 101; a prime\n"
    "                      avoids falling into step with loops)\n"
    "  -g, --callchain     add frame-pointer callchains\n"
    "  -r, --repeat K      write the samples K times, with advancing timestamps\n"
    "  -s, --start FUNC    trace the first call of FUNC, a symbol name (default\n"
    "                      main, or the entry point if there is no such symbol)\n"
    "  -n, --max-steps N   stop tracing after N instructions\n"
    "  -t, --truth FILE    write exact per-block counts and cycles, tab-separated\n"
    "Exit status: 0 recorded, 1 failed, 2 bad usage, 3 recorded but PROGRAM failed.\n";

static uint64_t parse_count(const char* text) {
  char* end;
  long long value = strtoll(text, &end, 10);

  if (*end || value < 1 || value > INT32_MAX) {
    fprintf(stderr, "branchrec: '%s' is not a number from 1 to %d\n", text, INT32_MAX);
    exit(2);
  }
  return (uint64_t)value;
}

static void parse_options(int argc, char** argv) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'},
      {"period", required_argument, NULL, 'c'},
      {"callchain", no_argument, NULL, 'g'},
      {"repeat", required_argument, NULL, 'r'},
      {"start", required_argument, NULL, 's'},
      {"max-steps", required_argument, NULL, 'n'},
      {"truth", required_argument, NULL, 't'},
      {"help", no_argument, NULL, 'h'},
      {NULL, 0, NULL, 0},
  };
  int c;

  while ((c = getopt_long(argc, argv, "+o:c:gr:s:n:t:h", options, NULL)) != -1) {
    switch (c) {
      case 'o': opt.output = optarg; break;
      case 'c': opt.period = parse_count(optarg); break;
      case 'g': opt.callchain = true; break;
      case 'r': opt.repeat = parse_count(optarg); break;
      case 's': opt.start = optarg; break;
      case 'n': opt.max_steps = parse_count(optarg); break;
      case 't': opt.truth = optarg; break;
      case 'h': fputs(usage, stdout); exit(0);
      default: fputs(usage, stderr); exit(2);
    }
  }
  if (optind == argc) {
    fputs(usage, stderr);
    exit(2);
  }
}

int main(int argc, char** argv) {
  parse_options(argc, argv);

  pid_t pid = launch(argv + optind);
  int status = trace(pid, load_program(pid));

  if (!sample_count) die("no samples: the run took %" PRIu64 " cycles, less than one period", cpu.cycles);
  write_perf_data(argc, argv);
  if (opt.truth) write_truth();
  fprintf(stderr,
          "%s: %" PRIu64 " samples (traced %" PRIu64 " instructions, %" PRIu64 " taken branches, %" PRIu64
          " mispredicts, %" PRIu64 " model cycles)\n",
          opt.output, sample_count * opt.repeat, cpu.steps, cpu.branches, cpu.mispredicts, cpu.cycles);

  if (WIFSIGNALED(status))
    fprintf(stderr, "branchrec: the program was killed by signal %d\n", WTERMSIG(status));
  else if (WEXITSTATUS(status))
    fprintf(stderr, "branchrec: the program exited with status %d\n", WEXITSTATUS(status));
  return status ? 3 : 0;
}
