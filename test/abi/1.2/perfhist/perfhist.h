/* perfhist: histograms, call trees and hot streams from profile samples.
 *
 * Samples go into an evlist, which has one evsel for each event. A `create_` call makes a snapshot of
 * them, such as hists, streams or a timeline. A snapshot owns what it shows and outlives the evlist.
 * All is declared by `#include <perfhist/perfhist.h>`; link with `-lperfhist`.
 *
 * Errors    A call that can fail returns 0 or a negative PH_ERR_*; ph_last_error() has the detail. The
 *           library never prints or exits.
 * Handles   `new` and `create` give ownership, and store NULL on failure. `delete` accepts NULL. Every
 *           other pointer returned is borrowed from the handle that returned it.
 * Structs   Set `sz` to the struct's size and zero what you do not use, for inputs and results alike:
 *           `struct ph_sample sample = {.sz = sizeof sample};`. NULL options mean all defaults. An array
 *           of structs comes with its stride; a stride of 0 means the first element's `sz`.
 * Scale     Once an evlist has decayed it counts in fractions of a sample. Divide the counts and periods
 *           of a result by the `scale` of its info; shares need no scaling.
 * Strings   Arguments are copied. Results are NUL-terminated bytes, never NULL, and may not be UTF-8. The
 *           texts of a sample or span need no NUL if their `_size` member is set: such a text ends after
 *           that many bytes, or at a NUL before. So give an empty one as "". In results the sizes are 0.
 * Threads   Each call's rule is in its signature: it writes a handle that it takes without `const`, and
 *           only reads one that it takes with. An evlist with its evsels, readers and replays allows one
 *           writer or many readers at a time, but takes spans at any time. A heap takes any calls at once.
 *           A snapshot is only ever read, so any threads may share it while its evlist changes; only
 *           deleting it must wait for them. Only ph_ring__push() and ph_sample__unwind() are
 *           async-signal-safe, and nothing is safe to pthread_cancel().
 * Stack     Every call works on a thread with 64 KiB of stack, and those two need under 6 KiB.
 * Files     Descriptors that stay open between calls take high numbers. The program may close them and
 *           use their numbers again: the library then leaves those alone, and finds its files by their
 *           paths.
 * Fork      The library leaves no thread running. A heap works in the child, and so does any other handle
 *           that no call was using.
 * Memory    On PH_ERR_NOMEM a handle stays usable, and holds no part of a sample. A batch keeps the
 *           samples before the failure, and a read all but its last few. Only a reader is then spent.
 * Callbacks They run on the calling thread and must not change the handle, throw or longjmp. Their
 *           arguments last for that call. A nonzero return stops the work with PH_ERR_CANCELED.
 */
#ifndef PERFHIST_PERFHIST_H
#define PERFHIST_PERFHIST_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define PH_API __attribute__((visibility("default")))
#else
#define PH_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct ph_evlist;
struct ph_evsel;
struct ph_hists;
struct ph_callchain;
struct ph_evlist_streams;
struct ph_evsel_streams;
struct ph_reader;
struct ph_object_cache;
struct ph_runs;
struct ph_replay;
struct ph_ring;
struct ph_heap;
struct ph_block_hists;
struct ph_diff;
struct ph_diff_opts;
struct ph_annotation;
struct ph_annotation_opts;
struct ph_timeline;
struct ph_timeline_opts;
struct ph_requests;
struct ph_requests_opts;

/** The index of no entry or node, such as the parent of one at the top. */
#define PH_NONE UINT32_MAX

/* ---- Errors ---- */

enum ph_error {
  PH_OK = 0,
  PH_ERR_INVALID = -1,     /**< An argument makes no sense. */
  PH_ERR_NOMEM = -2,       /**< Out of memory. */
  PH_ERR_UNSUPPORTED = -3, /**< Well-formed, but not something this build can do. */
  PH_ERR_IO = -4,          /**< The system refused to open, read or write. */
  PH_ERR_FORMAT = -5,      /**< The input is foreign or damaged. */
  PH_ERR_TRUNCATED = -6,   /**< The input ends early. What was whole is kept. */
  PH_ERR_LIMIT = -7,       /**< The input is past a documented limit. */
  PH_ERR_OVERFLOW = -8,    /**< A total would pass 63 bits. */
  PH_ERR_NOT_KEPT = -9,    /**< The evlist's options dropped, or the profile lacks, what was asked for. */
  PH_ERR_CANCELED = -10,   /**< A callback said stop. */
  PH_ERR_INTERNAL = -11    /**< A fault of the library. */
};

/** Static text for an error code. */
PH_API const char* ph_strerror(int code);

/** The detail of this thread's last failure: which file, place and cause. Valid until its next one. */
PH_API const char* ph_last_error(void);

enum { PH_ERROR_SIZE = 1024 /**< Room for any error's detail, with its NUL. */ };

/** For a host whose next call may run on another thread, as in Go. It returns the code of the last failed
 *  call that took this evlist, or one of its evsels, readers or replays, or 0 if there was none. It copies as
 *  much of the detail to `text` as fits, with a NUL. Any thread may call it at any time. */
PH_API int ph_evlist__last_error(const struct ph_evlist* evlist, char* text, size_t size);
/** Likewise for the calls that took these runs. */
PH_API int ph_runs__last_error(const struct ph_runs* runs, char* text, size_t size);

/** The library's version, such as "1.2.0". */
PH_API const char* ph_version(void);

/* ---- Samples ---- */

/** What the CPU was running. perf marks these `[.]`, `[k]`, `[H]`, `[g]`, `[u]` and `[H]`. */
enum ph_mode {
  PH_MODE_USER = 0,
  PH_MODE_KERNEL = 1,
  PH_MODE_HYPERVISOR = 2,
  PH_MODE_GUEST_KERNEL = 3,
  PH_MODE_GUEST_USER = 4,
  PH_MODE_UNKNOWN = 5
};

/** What a thread was doing. A sample says so with the label "state", whose text is "running", "blocked",
 *  "preempted" or "unknown". */
enum ph_thread_state {
  PH_STATE_RUNNING = 0,
  PH_STATE_BLOCKED = 1, /**< It gave up the CPU to wait. With no wake-ups, this lasts until it runs again. */
  PH_STATE_PREEMPTED = 2, /**< It waited for a CPU: it lost its own, or was woken and did not run yet. */
  PH_STATE_UNKNOWN = 3    /**< No record tells. */
};

/** What ended a wait. A blocked span says so with the label "waker": its number is the id of a thread, or its
 *  text is "unknown", "timer", "device", "interrupt" or "none". On the first span of a new thread, which must
 *  not be blocked, the number is the thread that made it. A waker's own waits must have ended when it wakes
 *  another thread, or it counts as not recorded. */
enum ph_waker {
  PH_WAKER_UNKNOWN = 0, /**< It was not recorded. */
  PH_WAKER_THREAD = 1,
  PH_WAKER_TIMER = 2,
  PH_WAKER_DEVICE = 3,
  PH_WAKER_INTERRUPT = 4, /**< That of a timer or of a device. */
  PH_WAKER_NONE = 5       /**< The wait outlasted the recording. */
};

enum ph_frame_flags {
  PH_FRAME_INLINED = 1 /**< Inlined into the frame that calls it. */
};

/** A place in a program, as an input or a result. An input with no `function` is resolved from its
 *  `address`; a result with an empty one could not be. */
struct ph_frame {
  size_t sz;
  const char* function;
  const char* file;       /**< The source file. */
  const char* dso;        /**< The object. A path as an input; as a result, the name that perf shows. */
  uint64_t address;       /**< An offset in `dso`. With no `dso`, a run-time address. */
  uint64_t symbol_offset; /**< Results only: `address` less the function's start. */
  uint32_t line;
  uint32_t mode;  /**< enum ph_mode */
  uint32_t flags; /**< enum ph_frame_flags */
  uint32_t reserved;
  /** Results only: the whole path of the source file that tells this frame from others, or "". */
  const char* path;
  size_t function_size; /**< These three are 0 for a text that ends in a NUL. */
  size_t file_size;
  size_t dso_size;
};

/** A tag on a sample: `text`, or `number` if that is NULL. Its sort key is "label:" and the key. */
struct ph_label {
  size_t sz;
  const char* key;
  const char* text;
  int64_t number;
  size_t key_size; /**< These two are 0 for a text that ends in a NUL. */
  size_t text_size;
};

/** Who was running. An id or CPU of -1 is unknown; 0 is a value like any other. */
struct ph_context {
  size_t sz;
  const char* comm; /**< The thread's name. */
  int32_t pid;      /**< Selects the mappings that addresses are resolved against. */
  int32_t tid;
  int32_t cpu;
  uint32_t mode; /**< enum ph_mode */
  const struct ph_label* labels;
  size_t nr_labels;
  size_t label_stride;
  size_t comm_size; /**< 0 if `comm` ends in a NUL. */
};

enum ph_branch_flags {
  PH_BRANCH_MISPREDICTED = 1,
  PH_BRANCH_PREDICTED = 2,
  PH_BRANCH_IN_TX = 4,
  PH_BRANCH_ABORT = 8
};

/** A taken branch. Each end is looked up in the process's mappings, and then in the kernel's. */
struct ph_branch {
  size_t sz;
  uint64_t from;
  uint64_t to;
  uint32_t cycles; /**< Since the branch before it; 0 if unknown. */
  uint32_t flags;  /**< enum ph_branch_flags */
  uint32_t type;   /**< PERF_BR_* of linux/perf_event.h, from 0 (unknown) to 15. */
  uint32_t reserved;
};

enum ph_sample_flags {
  PH_SAMPLE_EXACT = 1,         /**< Take a `count` or `period` of 0 as 0. */
  PH_SAMPLE_SOME_BRANCHES = 2, /**< Not all kinds of branch were recorded, so no block's start is known. */
  /** Look up callers' addresses as they are: they lie in their calls, or are ids of your own. Without this
   *  they are return addresses, which are looked up one byte earlier. The leaf is always exact, and so is an
   *  address after a change of mode or a PERF_CONTEXT_* marker, unless it follows a system call. */
  PH_SAMPLE_CALL_SITES = 4,
  PH_SAMPLE_FRAME_IDS = 8 /**< `addresses` holds ids from ph_evlist__intern_frame(). */
};

/** `count` samples with one stack. Give `addresses` or `frames`, leaf first; with neither, the samples
 *  count as `[unknown]`. */
struct ph_sample {
  size_t sz;
  int64_t count;  /**< 0 means 1. May be negative. */
  int64_t period; /**< The total over `count`; 0 means `count`. May be negative. */
  uint64_t time;  /**< In nanoseconds, on any one clock. */
  /** Run-time addresses in the context's mode. perf's PERF_CONTEXT_* markers switch the mode. */
  const uint64_t* addresses;
  const struct ph_frame* frames;
  size_t depth; /**< The number of addresses or frames, at most 65,535. */
  size_t frame_stride;
  const struct ph_context* context; /**< NULL: no name, user mode, and 0 for pid, tid and CPU. */
  const struct ph_branch* branches; /**< Newest first, at most 1,024. Slots from 0 to 0 are passed over. */
  size_t nr_branches;
  size_t branch_stride;
  uint64_t stack_id;   /**< From ph_evlist__intern_stack(), in place of addresses or frames; or 0. */
  uint64_t context_id; /**< From ph_evlist__intern_context(), in place of `context`; or 0. */
  uint32_t flags;      /**< enum ph_sample_flags */
  uint32_t reserved;
};

enum ph_mapping_flags { PH_MAPPING_HAS_DESCRIPTOR = 1 };

/** Code mapped into a process, as in /proc/PID/maps. It replaces whatever it overlaps, for the samples
 *  that are added after it. Its file is identified and held when it is added, so add it while the process
 *  runs. Once another process has ended, a path alone gives no names. A mapped `jit-PID.dump` is followed:
 *  each sample sees the code that it has by then. */
struct ph_mapping {
  size_t sz;
  uint64_t start;
  uint64_t end; /**< Exclusive. */
  uint64_t file_offset;
  const char* path;
  const char* build_id; /**< In hex, or NULL. A file with another id is never used for names. */
  int32_t pid;
  uint32_t mode;       /**< PH_MODE_USER, or PH_MODE_KERNEL for what all processes share. */
  uint64_t device;     /**< makedev() of the major and minor in /proc or an MMAP2 record, or 0. */
  uint64_t inode;      /**< Without a build id, a file with another inode is never used for names. */
  int32_t descriptor;  /**< The mapped file, open for reading. It stays the host's to close. */
  uint32_t flags;      /**< enum ph_mapping_flags */
  uint64_t generation; /**< Of the inode, as in an MMAP2 record, or 0. */
  /** When it was made, in nanoseconds on CLOCK_MONOTONIC: a file that has changed since is not used. With 0,
   *  it is no older than the evlist, or than its cache. */
  uint64_t time;
};

/* ---- A shared cache of objects ---- */

enum ph_object_cache_flags {
  PH_OBJECT_CACHE_NO_DEMANGLE = 1,
  /** Group code that has no symbol by the bounds in `.eh_frame`, under names such as "gzip+0x4290". A view by
   *  name shows them as unknown again, as they differ between builds. */
  PH_OBJECT_CACHE_GUESS_FUNCTIONS = 2
};

enum ph_file_kind { PH_FILE_DEBUG_INFO = 0, PH_FILE_EXECUTABLE = 1, PH_FILE_SOURCE = 2 };

/** A file that the library asks the host for. */
struct ph_file_request {
  size_t sz;
  const char* build_id; /**< In hex; "" for `open_source`. */
  const char* path;     /**< Of the object, or of the source file. */
  uint32_t kind;        /**< enum ph_file_kind */
  int32_t descriptor;   /**< It comes as -1. Set it to the open file, which the library then closes. */
};

struct ph_object_cache_opts {
  size_t sz;
  const char* symfs; /**< These three are as in ph_evlist_opts. */
  const char* kallsyms;
  const char* vmlinux;
  /** A cap on `symbol_bytes`, or 0. An object that would pass it has no names until there is room, and a
   *  warning says so. The kernel's symbols count, but are never refused. */
  uint64_t max_symbol_bytes;
  /** How many files of live processes stay open; 0 means 16. Past that, or once the process uses half of its
   *  descriptors, the oldest has its symbols read and is closed. */
  uint32_t max_descriptors;
  uint32_t flags;          /**< enum ph_object_cache_flags */
  const char* buildid_dir; /**< perf's build-id cache, in place of `~/.debug`. */
  void* ctx;               /**< It must outlive the cache and its evlists. */
  /** Fetches a file that is not on this machine, as from debuginfod; the library itself never uses the
   *  network. It must not use an evlist of this cache. A file with another build id is not used. */
  int (*fetch)(void* ctx, struct ph_file_request* request);
};

/** Makes a cache of symbols, debug information and open files, for one evlist or several. They may use it on
 *  different threads at once. After fork() it works in the child if no call on any of them was under way. */
PH_API int ph_object_cache__new(const struct ph_object_cache_opts* opts, struct ph_object_cache** cache);
/** The evlists that use it keep it alive. */
PH_API void ph_object_cache__delete(struct ph_object_cache* cache);

/* ---- Evlist ---- */

/** The object that a `resolve_in` callback is asked about. */
struct ph_object {
  size_t sz;
  const char* build_id; /**< In hex, or "". */
  int32_t pid;          /**< A process that was lately sampled in it, or -1 if no mapping covers the place. */
  uint32_t reserved;
};

/** Dimensions of a sample. Dropping one that no view needs makes adding faster and rows fewer. */
enum ph_dimension {
  PH_DIM_COMM = 1,
  PH_DIM_THREAD = 2, /**< pid and tid */
  PH_DIM_CPU = 4,
  PH_DIM_LABELS = 8,
  PH_DIM_CALLCHAIN = 16, /**< Every frame but the leaf. */
  PH_DIM_TIME = 32,      /**< Kept only if there is a `time_quantum`. */
  PH_DIM_BRANCHES = 64,  /**< These three are the tables of enum ph_table. */
  PH_DIM_HISTORIES = 128,
  PH_DIM_BLOCKS = 256,
  PH_DIM_DISTRIBUTIONS = 512, /**< Kept only with PH_EVLIST_DISTRIBUTIONS, and not a value for `drop`. */
  PH_DIM_TIME_LOG = 1024      /**< Likewise, with PH_EVLIST_TIME_LOG. */
};

enum ph_evlist_flags {
  PH_EVLIST_NO_DEMANGLE = 1,
  /** Keep the distribution of each row's periods. A sample with a count of n is taken as n samples of equal
   *  period, and one with a count under 1 is left out. */
  PH_EVLIST_DISTRIBUTIONS = 2,
  /* 4 is retired. It is refused, and will never have another meaning. */
  /** Log each sample's time, in about 12 bytes, for PH_FILTER_WINDOW and timelines. The log does not decay.
   *  It has at least a quarter of `max_bytes`, and drops its oldest samples to stay within that cap. Near the
   *  cap, a decay drops them sooner, if their faded rows would crowd out new ones. */
  PH_EVLIST_TIME_LOG = 8
};

struct ph_evlist_opts {
  size_t sz;
  uint32_t drop;         /**< enum ph_dimension */
  uint32_t flags;        /**< enum ph_evlist_flags */
  uint64_t time_quantum; /**< Keep time, in buckets of this many nanoseconds. */
  const char* symfs;     /**< A folder to find binaries in, in place of `/`. */
  const char* kallsyms;  /**< Kernel symbols, in the format of /proc/kallsyms. */
  const char* vmlinux;
  /** A cap on `bytes`, or 0. Tables grow by whole pages, so give at least 1 MiB. At the cap, a sample that
   *  needs a new row counts for "[overflow]", and interning a new stack or context is PH_ERR_LIMIT, until a
   *  decay or reset frees memory. The names that snapshots look up are kept even past it. */
  uint64_t max_bytes;
  void* ctx; /**< It must outlive the evlist. */
  /** Names a place, when a snapshot first needs it and before the library tries. `frame` comes with the path
   *  `dso` and an offset in it, or with "" and an address that no mapping covers. Set `function` and, if
   *  known, `symbol_offset`, `file` and `line`; the texts must last until the next call. At `nesting` 0 that
   *  is the function itself, and at each further one, up to 255, what was inlined into the last. Leave
   *  `function` NULL if there is none. For a return address, `address` is one less and so lies in the call;
   *  see PH_SAMPLE_CALL_SITES.
   *
   *  A place is an object and an offset, whatever the process, and it keeps its name. So give generated code
   *  a mapping whose path names its process and generation, such as "[jit 1234 7]". */
  int (*resolve)(void* ctx, uint32_t nesting, struct ph_frame* frame);
  /** How many threads each step of a call may use, its caller's included; 0 means 1. Results are the same
   *  for any number, and callbacks stay on the caller's thread. With `resolve`, no object is loaded ahead. */
  uint32_t max_threads;
  uint32_t reserved;
  /** In place of `resolve`, for a host that needs to know the build or the process. */
  int (*resolve_in)(void* ctx, const struct ph_object* object, uint32_t nesting, struct ph_frame* frame);
  /** A cache to share or to set limits on, or NULL for one of the evlist's own. The paths and the demangling
   *  are then the cache's, and must not be set here. */
  struct ph_object_cache* cache;
  uint64_t time_log_duration; /**< Keep only the last this many nanoseconds of the time log; 0 for all. */
  /** Keep so many of the slowest requests, up to 10,000, with their samples, when the time log drops their
   *  time. Only a reset ends them. */
  uint64_t slowest_requests;
};

struct ph_evlist_info {
  size_t sz;
  uint64_t bytes;              /**< Memory held for samples; symbol tables are not counted. */
  uint64_t lost_samples;       /**< As reported by recordings, and by readers as they are fed. */
  uint64_t overflowed_samples; /**< That have gone to an "[overflow]" row, since the start. */
  uint32_t nr_evsels;
  uint32_t nr_warnings;
  uint64_t symbol_bytes;   /**< Symbols, debug information and JIT maps, of the whole cache. */
  uint32_t nr_descriptors; /**< The files that the whole cache holds open. */
  uint32_t reserved;
  uint64_t logged_from; /**< The time log has every sample from this time on. It is 0 until it drops any. */
};

/** What a warning is about. Later releases add more. */
enum ph_warning_code {
  PH_WARNING_OTHER = 0,
  PH_WARNING_MISSING_FILE = 1,      /**< A binary was not found. */
  PH_WARNING_WRONG_FILE = 2,        /**< A binary or debug file is not the one that ran. */
  PH_WARNING_UNIDENTIFIED_FILE = 3, /**< Too little is known to tell whether it is. */
  PH_WARNING_UNUSABLE_FILE = 4,     /**< It is damaged, or of another format. */
  PH_WARNING_LIMIT = 5,             /**< It has no names for a lack of descriptors, or a cap on memory. */
  PH_WARNING_NO_KERNEL_SYMBOLS = 6,
  PH_WARNING_MISSING_JIT_FILE = 7,   /**< A JIT has no perf map or jitdump. */
  PH_WARNING_WRONG_JIT_FILE = 8,     /**< The one that was found is another process's. */
  PH_WARNING_AMBIGUOUS_JIT_CODE = 9, /**< It had several functions at one address, at unknown times. */
  PH_WARNING_NO_LINES = 10,          /**< An object's lines, inlined functions or unwind rules are missing. */
  PH_WARNING_NO_SOURCE = 11,         /**< An annotation lacks its source text or code, or is unsure of it. */
  PH_WARNING_UNMAPPED_SAMPLES = 12,  /**< Add the process's mappings again. */
  PH_WARNING_LOST_SAMPLES = 13,      /**< Samples or records were lost or left out. */
  PH_WARNING_CUT_STACKS = 14,        /**< Many stacks end early. */
  PH_WARNING_JUNK_STACKS = 15,       /**< Many stacks were walked through code with no frame pointers. */
  PH_WARNING_DAMAGED_INPUT = 16,     /**< A part of a profile is damaged or unclear. */
  PH_WARNING_UNKNOWN_TIME = 17,      /**< Some wall time has no known state or moment. */
  PH_WARNING_TOO_MANY = 18,          /**< The list is full, and further warnings are left out. */
  PH_WARNING_ESTIMATES = 19          /**< A heap's figures were scaled up from sampled allocations. */
};

/** A warning as data, for a host that acts on it. Its texts live as long as the evlist. */
struct ph_warning {
  size_t sz;
  const char* text;     /**< As from ph_evlist__warning(). */
  const char* path;     /**< Of the object that it is about, as it was mapped; or "". */
  const char* build_id; /**< Of that object, in hex; or "". */
  uint64_t count;       /**< How many samples, stacks or records it is about, or 0. */
  uint64_t total;       /**< What `count` is a part of, or 0. */
  uint32_t code;        /**< enum ph_warning_code */
  int32_t pid;          /**< A process that mapped the object, or -1. */
};

struct ph_evsel_opts {
  size_t sz;
  const char* name; /**< NULL means "samples". */
  const char* unit; /**< Of the period, such as "nanoseconds" or "bytes". */
  uint32_t flags;   /**< 0 or PH_EVSEL_SPANS, whose unit is "nanoseconds". */
  uint32_t reserved;
};

enum ph_time_range_flags {
  /** The ends are billionths of the way from the first sample to the last. `end` is exclusive, unless it is
   *  the last sample's. */
  PH_TIME_RELATIVE = 1
};

/** Both ends are inclusive, in nanoseconds. */
struct ph_time_range {
  size_t sz;
  uint64_t start;
  uint64_t end;
  uint32_t flags; /**< enum ph_time_range_flags */
  uint32_t reserved;
};

enum ph_fact_kind {
  PH_FACT_HEADER = 0, /**< `name` and `text`, such as the host name. */
  /** There are `count` records of the type `name`: of the event `text`, or if that is empty in all. */
  PH_FACT_RECORDS = 1
};

/** Something that a profile says about itself. */
struct ph_fact {
  size_t sz;
  const char* name;
  const char* text;
  uint64_t count;
  uint32_t kind; /**< enum ph_fact_kind */
  uint32_t reserved;
};

enum ph_read_flags {
  PH_READ_HEADER_ONLY = 1, /**< Add no samples. */
  /** A sample's weight is its period, and its memory access becomes labels, which the keys of mem mode show.
   *  Events with no such data are left out. */
  PH_READ_MEM_MODE = 2,
  /** With `max_threads`, load symbols while reading, and for unwound stacks debug information. It saves
   *  time if a snapshot will need them. */
  PH_READ_PRELOAD = 4,
  /** Read a perf.data as the one event "wall": spans of each thread's running and waiting time, labelled
   *  with its state. It needs switch records or off-CPU samples. Another format must have that event. */
  PH_READ_WALL = 8,
  PH_READ_WALL_IF_RECORDED = 16 /**< The same if it has switch records, and otherwise as usual. */
};

struct ph_read_opts {
  size_t sz;
  const struct ph_time_range* times; /**< If there are any, only samples in one of them are added. */
  size_t nr_times;
  size_t time_stride;
  void* ctx;
  /** Called often, with units of work done and in all; `total` is 0 if unknown. */
  int (*progress)(void* ctx, uint64_t done, uint64_t total);
  int (*describe)(void* ctx, const struct ph_fact* fact);
  uint32_t flags; /**< enum ph_read_flags */
  uint32_t reserved;
  /** These two lists end in NULL, and may be NULL. If events are named, only they get samples. "cycles" also
   *  names "cycles:u" and "cycles/freq=99/". */
  const char* const* events;
  /** The fields of tracepoints to decode, each as FIELD or EVENT.FIELD. A field becomes the label, and the
   *  sort key, "field:" and its name. One that no event has is PH_ERR_INVALID. */
  const char* const* fields;
  /** A field that is a number, to take for the period. Events that lack it are left out. */
  const char* weight;
};

/** Makes an evlist with no events. */
PH_API int ph_evlist__new(const struct ph_evlist_opts* opts, struct ph_evlist** evlist);
PH_API void ph_evlist__delete(struct ph_evlist* evlist);
PH_API int ph_evlist__info(const struct ph_evlist* evlist, struct ph_evlist_info* info);

/** A sentence that a user should see, such as that a binary was rebuilt. Reading and `create_` calls add
 *  them, each once. Lives as long as the evlist. */
PH_API int ph_evlist__warning(const struct ph_evlist* evlist, uint32_t index, const char** text);
/** The same warning with its code. Codes are stable, and wording is not. */
PH_API int ph_evlist__warning_info(const struct ph_evlist* evlist, uint32_t index,
                                   struct ph_warning* warning);

/** Adds an event. The evsel lives as long as the evlist. */
PH_API int ph_evlist__add_evsel(struct ph_evlist* evlist, const struct ph_evsel_opts* opts,
                                struct ph_evsel** evsel);

/** Evsels are numbered as they were added, by the host or by reading and merging. */
PH_API int ph_evlist__evsel(struct ph_evlist* evlist, uint32_t index, struct ph_evsel** evsel);

PH_API int ph_evlist__add_mapping(struct ph_evlist* evlist, const struct ph_mapping* mapping);
/** Adds the code that a running process has mapped, from /proc. A `pid` of 0 is this process, for samples
 *  with its pid or with no context. For this process one call is enough: libraries that come and go and a
 *  JIT's code are then followed. An evlist with no kernel mapping also gets the running kernel's, and each
 *  later call takes in the modules and BPF programs that have been loaded or unloaded since. */
PH_API int ph_evlist__read_mappings(struct ph_evlist* evlist, int32_t pid);
/** For a process that has ended. Its samples stay. */
PH_API int ph_evlist__remove_mappings(struct ph_evlist* evlist, int32_t pid);

/** Adds the samples of a profile: perf.data, pprof, OTLP, .cpuprofile, gperftools, a heap's text, folded
 *  stacks, or the text of `perf script`, bpftrace, bcc or DTrace, as its content tells. The path "-" is
 *  standard input. An event joins the evsel of its name and unit, or gets a new one. After a failure, the
 *  samples that came before it are kept. */
PH_API int ph_evlist__read(struct ph_evlist* evlist, const char* path, const struct ph_read_opts* opts);

/** The same for a profile in memory. */
PH_API int ph_evlist__read_bytes(struct ph_evlist* evlist, const void* bytes, size_t size,
                                 const struct ph_read_opts* opts);

/** Adds one stack to several events, and interns it once. The evsel at index `i` gets the sample's count with
 *  `periods[i]`, unless that is 0. The sample must have no period of its own, and no branches. A failure adds
 *  it to none. */
PH_API int ph_evlist__add_to_evsels(struct ph_evlist* evlist, const struct ph_sample* sample,
                                    const int64_t* periods, size_t nr_periods);

/** Counts samples that the host has lost. They show in `lost_samples`, and in reports. */
PH_API int ph_evlist__add_lost_samples(struct ph_evlist* evlist, uint64_t count);

/** Interns the stack of `sample`, whose context selects the mappings and the mode, so that later samples can
 *  give just its id. An id is never 0, and stays good through decay, merge and reset. Interning the same
 *  again gives the same id; release it once for each time. */
PH_API int ph_evlist__intern_stack(struct ph_evlist* evlist, const struct ph_sample* sample, uint64_t* id);

/** Likewise for a context. */
PH_API int ph_evlist__intern_context(struct ph_evlist* evlist, const struct ph_context* context,
                                     uint64_t* id);

/** Likewise for a frame, so that a sample with PH_SAMPLE_FRAME_IDS costs no more than one of addresses, and
 *  can go through a ring. The frame needs a `function`, or else a `dso`, in which its `address` is looked up
 *  as it is. */
PH_API int ph_evlist__intern_frame(struct ph_evlist* evlist, const struct ph_frame* frame, uint64_t* id);

/** Samples that were added with the id stay. An id that was released, or is another evlist's, is
 *  PH_ERR_INVALID here and in a sample. */
PH_API int ph_evlist__release(struct ph_evlist* evlist, uint64_t id);

/** Multiplies every row by 7/8, so entries and their callchains fade together. A row whose count and period
 *  are both negligible loses its callers and joins a stub of its leaf; a stub that small goes, with all that
 *  only it held. A count or period under 1/16 is negligible. So are the smallest periods, for as long as
 *  their sum is at most 1/1024 of the event's. */
PH_API int ph_evlist__decay(struct ph_evlist* evlist);

/** Empties the rows and the time log, and makes the scale 1 again. Events, mappings, interned ids and the
 *  count of lost samples stay. So do the symbols that the rows used, until the next reset. */
PH_API int ph_evlist__reset(struct ph_evlist* evlist);

/** Adds the samples of `from`, as if they had been added to `evlist`. An event joins the evsel of its name,
 *  or gets a new one if their units are of different kinds. Units of time or of memory are converted to the
 *  finer one. That fails for an evsel that you have made with a coarser one, and with distributions or a time
 *  log. `from` must keep all that `evlist` does. Names come from the options of `evlist`, its `resolve`
 *  included. A failure adds no sample. */
PH_API int ph_evlist__merge(struct ph_evlist* evlist, const struct ph_evlist* from);

/* ---- Reading piece by piece ---- */

/** A reader of perf's pipe layout, as `perf record -o -` writes it: a 16-byte header, ATTR records, then the
 *  records of the ring buffers. Its calls write the evlist, which must outlive it, as must `opts->ctx`. */
PH_API int ph_reader__new(struct ph_evlist* evlist, const struct ph_read_opts* opts,
                          struct ph_reader** reader);
PH_API void ph_reader__delete(struct ph_reader* reader);

/** Takes the next bytes, in pieces of any size. Records wait, so that they can be put in time order. Write a
 *  FINISHED_ROUND record (type 68) after each pass over all buffers: a record is then added by the end of
 *  the next pass. After a failure, the reader only repeats it. Each call brings `lost_samples` and the
 *  warnings up to date. A kind of warning comes once, with no figures in its text; its `count` and `total`
 *  change. */
PH_API int ph_reader__feed(struct ph_reader* reader, const void* bytes, size_t size);

/** Ends the input and adds what was held back. PH_ERR_TRUNCATED if it ends inside a record. */
PH_API int ph_reader__finish(struct ph_reader* reader);

/** Reads a profile, to add it to `evlist` in windows of `window` nanoseconds from its first sample. It holds
 *  40 bytes for each sample. The evlist gets its events at once, and must outlive the replay. */
PH_API int ph_replay__new(struct ph_evlist* evlist, const char* path, uint64_t window,
                          const struct ph_read_opts* opts, struct ph_replay** replay);
PH_API void ph_replay__delete(struct ph_replay* replay);

/** Adds the next window, which may be empty, and tells how many are left. For a truncated profile, the call
 *  that adds the last returns PH_ERR_TRUNCATED. */
PH_API int ph_replay__next(struct ph_replay* replay, uint64_t* nr_left);

/* ---- Evsel ---- */

enum ph_evsel_flags {
  PH_EVSEL_CALLCHAINS = 1, /**< Its samples came with callchains, kept or not. */
  PH_EVSEL_BRANCHES = 2,   /**< With branch stacks. */
  PH_EVSEL_CYCLES = 4,     /**< With branch stacks that count cycles. */
  PH_EVSEL_UNWOUND = 8,  /**< Its stacks were unwound from DWARF, so perf would show their inlined frames. */
  PH_EVSEL_DEFAULT = 16, /**< Its profile names it as the event to show first. */
  /** Each sample lasts for its period, from its time on, as a wait does. A window of time takes the part that
   *  lies in it, and the count goes with the start. A time bucket takes all of it, by its start. */
  PH_EVSEL_SPANS = 32,
  PH_EVSEL_LOGGED = 64,     /**< The time log has samples of it, even if its rows have faded. */
  PH_EVSEL_ESTIMATES = 128, /**< Its figures were scaled up from sampled allocations. */
  PH_EVSEL_LEVEL = 256      /**< Its samples are changes to an amount, as those of `inuse_space` are. */
};

struct ph_evsel_info {
  size_t sz;
  const char* name;
  const char* unit;
  int64_t count;
  int64_t period;
  uint64_t nr_rows; /**< Distinct pairs of context and stack. */
  uint32_t flags;   /**< enum ph_evsel_flags */
  uint32_t scale;
  const char* group;     /**< The name of the group that it was recorded in, which may be empty. */
  uint32_t group_leader; /**< The index of that group's first evsel, or PH_NONE. */
  uint32_t reserved;
  uint64_t nr_added; /**< All the structs that ph_evsel__add_samples() took. It tells where a batch failed. */
};

PH_API int ph_evsel__info(const struct ph_evsel* evsel, struct ph_evsel_info* info);

/** Adds samples in order, and stops at the first that fails. An array is faster than a call for each. A
 *  repeated sample allocates nothing. */
PH_API int ph_evsel__add_samples(struct ph_evsel* evsel, const struct ph_sample* samples, size_t nr_samples,
                                 size_t stride);

/* ---- A way in from a signal handler ---- */

struct ph_ring_opts {
  size_t sz;
  /** Rounded up to a power of two, from 4 KiB to 1 GiB; 0 means 1 MiB. A sample takes 72 bytes, 8 for each
   *  address or id of a frame, 24 for each library that may be unloaded, and its `comm`. */
  uint64_t bytes;
};

/** Makes a buffer of a fixed size for samples on their way to an evsel. A forked child gets it empty. */
PH_API int ph_ring__new(const struct ph_ring_opts* opts, struct ph_ring** ring);
/** No push may be under way. */
PH_API void ph_ring__delete(struct ph_ring* ring);

/** Copies a sample into the ring. Any threads and signal handlers may call it at once, and during a drain:
 *  it is async-signal-safe and re-entrant, takes no lock, and leaves errno and ph_last_error() alone. It
 *  returns PH_ERR_LIMIT if there is no room, and PH_ERR_UNSUPPORTED for frames, labels or branches; give
 *  frames and labels by their interned ids. A sample that it refuses counts as lost. */
PH_API int ph_ring__push(struct ph_ring* ring, const struct ph_sample* sample);

/** Adds the ring's samples to the evsel, and gives its evlist the count of lost ones. A sample of this
 *  process is named from the libraries that it was pushed in, and any other from the mappings of the moment.
 *  One thread may drain at a time. It stops before a push that has not ended. A sample that the evsel refuses
 *  counts as lost, and its error is returned after the rest have been added. */
PH_API int ph_ring__drain(struct ph_ring* ring, struct ph_evsel* evsel);

/* ---- Heaps ---- */

enum ph_heap_flags {
  /** For windows and timelines. Its oldest part goes at 64 MiB, or a quarter of the cap. */
  PH_HEAP_TIME_LOG = 1
};

enum { PH_HEAP_NR_MARKS = 16384 };

struct ph_heap_opts {
  size_t sz;
  uint64_t interval; /**< The mean number of bytes between samples; 0 means 512 KiB, and 1 takes all. */
  uint64_t seed;     /**< For the same choice of samples in each run, or 0. */
  /** A cap on its stacks, or 0. Those that hold nothing go first; past it, a new one counts as
   *  `[overflow]`. */
  uint64_t max_bytes;
  struct ph_object_cache* cache; /**< It holds the mapped files. NULL means one of its own. */
  uint32_t flags;                /**< enum ph_heap_flags */
  uint32_t reserved;
  /** NULL, or PH_HEAP_NR_MARKS bytes of zeros that outlive the heap, with which a free can save even the
   *  call: while `marks[address / 16 % PH_HEAP_NR_MARKS]` is 0, nothing at that address is sampled. Load it
   *  atomically. */
  uint8_t* marks;
};

struct ph_allocation {
  size_t sz;
  uint64_t address; /**< Any number that names it until it is freed. With 0, nothing is added. */
  uint64_t size;
  /** From a host that samples by itself: the bytes that it stands for, at least `size`. With 0,
   *  ph_heap__should_sample() has chosen it. */
  uint64_t weight;
  /** Its stack and context, with no count, period, branches or ids. A time of 0 is now, on
   *  CLOCK_MONOTONIC. */
  const struct ph_sample* sample;
};

/** Makes the live set of an allocator. Any threads may call it at once. What it allocates itself is left out,
 *  even if that comes back through your hook. A fork waits for its calls, so the child finds it whole.
 *
 *  Stacks that hold nothing keep what they have allocated for as long as they take under 64 MiB, or a quarter
 *  of the cap. Past that, the smallest are summed as "[freed stacks]". */
PH_API int ph_heap__new(const struct ph_heap_opts* opts, struct ph_heap** heap);
/** No other call may be under way. */
PH_API void ph_heap__delete(struct ph_heap* heap);

/** As for an evlist. */
PH_API int ph_heap__read_mappings(struct ph_heap* heap, int32_t pid);
PH_API int ph_heap__add_mapping(struct ph_heap* heap, const struct ph_mapping* mapping);

/** Returns 1 if an allocation is to be added, and else 0. It takes no lock. Each thread keeps a `countdown`
 *  for this heap, which starts at 0. If `size` is below that, you may subtract it yourself and skip the
 *  call. */
PH_API int ph_heap__should_sample(struct ph_heap* heap, uint64_t* countdown, uint64_t size);

/** Call it after the allocation. One that is still live at that address counts as freed. */
PH_API int ph_heap__add(struct ph_heap* heap, const struct ph_allocation* allocation);

/** Call it before each free, sampled or not. For one that was not, it takes no lock. A `time` of 0 is now. */
PH_API void ph_heap__remove(struct ph_heap* heap, uint64_t address, uint64_t time);

/** For an arena that frees all at once. It passes over every sampled allocation that is live. */
PH_API void ph_heap__remove_range(struct ph_heap* heap, uint64_t start, uint64_t size, uint64_t time);

/** For a collector that moves an object. Returns 1 if that was sampled, and else 0. Around a `realloc`, move
 *  the old block to a spare number first, as another thread may get its address; then remove that number, or
 *  after a failure move it back. */
PH_API int ph_heap__move(struct ph_heap* heap, uint64_t from, uint64_t to);

enum ph_heap_report_flags {
  PH_HEAP_CLEAR_ALLOCATED = 1, /**< Empty `alloc_objects`, `alloc_space` and the time log. */
  PH_HEAP_CLEAR_PEAK = 2       /**< What is in use now becomes the peak. */
};

/** Adds the events `alloc_objects`, `alloc_space`, `inuse_objects`, `inuse_space` and `peak_space` to an
 *  evlist, as a merge would, and in the same step clears what the flags say. Give it a new or reset evlist
 *  each time, or NULL only to clear. Sampled allocations wait for it. */
PH_API int ph_heap__report(struct ph_heap* heap, struct ph_evlist* evlist, uint32_t flags);

/* ---- Unwinding ---- */

/** Unwinds the calling thread, on x86-64 or AArch64: from the `ucontext_t` that a handler with SA_SIGINFO has
 *  got, or with NULL from its caller. It writes up to `capacity` call sites to `buffer`, leaf first, and sets
 *  the sample's `addresses`, `depth` and PH_SAMPLE_CALL_SITES. It returns PH_ERR_TRUNCATED if the stack could
 *  not be followed to its end, and PH_ERR_LIMIT if the buffer is full; the sample then has what was found.
 *
 *  It needs no set-up, is async-signal-safe and re-entrant, takes no lock, does not allocate, and leaves
 *  errno and ph_last_error() alone. It never faults, whatever the stack and the unwind rules hold. */
PH_API int ph_sample__unwind(struct ph_sample* sample, const void* ucontext, uint64_t* buffer,
                             size_t capacity);

/** A thread's user registers and the top of its stack, as from perf_event_open(), BPF or ptrace. */
struct ph_user_stack {
  size_t sz;
  /** Which registers there are, as in `sample_regs_user`. The program counter and the stack pointer are
   *  needed, and all that a call preserves should be there. */
  uint64_t register_mask;
  const uint64_t* registers; /**< One for each bit, from the lowest. */
  const void* bytes;         /**< From the stack pointer up. */
  size_t size;
  uint32_t elf_machine; /**< EM_X86_64 or EM_AARCH64; 0 for this machine's. */
  uint32_t reserved;
};

/** As ph_sample__unwind(), for a copy of a stack, but not for a signal handler. The sample's context selects
 *  the mappings, whose files have the rules. */
PH_API int ph_evlist__unwind(struct ph_evlist* evlist, struct ph_sample* sample,
                             const struct ph_user_stack* stack, uint64_t* buffer, size_t capacity);

/** Names one run-time address, as it is, with no snapshot. `context` selects the process and the mode, and
 *  may be NULL. Index 0 is the innermost frame, and each with PH_FRAME_INLINED has a next. The texts last
 *  until the evlist next decays or is reset. */
PH_API int ph_evlist__frame_at(struct ph_evlist* evlist, const struct ph_context* context, uint64_t address,
                               uint32_t index, struct ph_frame* frame);

/* ---- Views ---- */

/** When two frames of a callchain or stream are the same. */
enum ph_frame_key {
  PH_BY_FUNCTION = 0, /**< The same function; with no symbol, the same address. */
  PH_BY_ADDRESS = 1,  /**< The same offset in the same object. */
  PH_BY_SRCLINE = 2   /**< The same function, file name and line; with no line, the same offset in it. */
};

/** What the rows of a snapshot are. All but the first come from branch stacks. */
enum ph_table {
  PH_TABLE_SAMPLES = 0,
  /** Each branch, as a sample of period 1 at its target. Its frames are the target and the source, and a
   *  filter of frames passes if either does. */
  PH_TABLE_BRANCHES = 1,
  /** Each sample, with a chain of its branches (target, then source; newest first) and then its stack. A
   *  loop stands once, with its trips counted. Streams leave the stack out. */
  PH_TABLE_HISTORIES = 2,
  /** Each run of a basic block, with its cycles as the period. Its frames are the branch that ends it and,
   *  if that is known and in the same function, its start. */
  PH_TABLE_BLOCKS = 3
};

/** Shows the object whose name is `from`, or every object if that is NULL, under the name `to`. */
struct ph_dso_alias {
  size_t sz;
  const char* from;
  const char* to;
};

/** A sample must pass a filter of each kind that is given; those of one kind, and of one label key, are
 *  alternatives. They work on any dimension that is kept, whether it is a sort key or not. */
enum ph_filter_kind {
  /* What fails these is in no total. */
  PH_FILTER_CPU = 1,  /**< From `min` to `max`. */
  PH_FILTER_TIME = 2, /**< The start of the sample's time bucket is from `min` to `max`. */
  /* What fails these is hidden, but stays in the absolute total. */
  PH_FILTER_COMM = 3,   /**< Is `text`. */
  PH_FILTER_PID = 4,    /**< The process is from `min` to `max`. */
  PH_FILTER_TID = 5,    /**< From `min` to `max`. */
  PH_FILTER_LABEL = 6,  /**< Has the label `key` with `text`, or if that is NULL a number in the range. */
  PH_FILTER_FOCUS = 7,  /**< The regular expression (ECMAScript) `text` matches a function of the stack. */
  PH_FILTER_IGNORE = 8, /**< It matches none. All of these must pass. */
  /* These test the leaf for self, and each frame for children. */
  PH_FILTER_DSO = 9,          /**< The object's name or path is `text`. */
  PH_FILTER_SYMBOL = 10,      /**< The name is `text`; or that, in hex, is its start or the bare address. */
  PH_FILTER_SYMBOL_PART = 11, /**< The name contains `text`. */
  PH_FILTER_MODE = 12,        /**< The frame's enum ph_mode is from `min` to `max`. */
  /** The sample's exact time is from `min` to `max`, where PH_FILTER_TIME goes by buckets. It needs the
   *  time log, whose figures do not decay. What fails this is in no total. A window that starts before
   *  `logged_from` is PH_ERR_NOT_KEPT. */
  PH_FILTER_WINDOW = 13
};

struct ph_filter {
  size_t sz;
  const char* text;
  const char* key;
  int64_t min;
  int64_t max;   /**< Inclusive. */
  uint32_t kind; /**< enum ph_filter_kind */
  uint32_t reserved;
};

enum ph_view_flags {
  PH_VIEW_HIDE_UNRESOLVED = 1, /**< Leave samples and frames with no symbol out, of the totals too. */
  PH_VIEW_EXCLUDE_OTHER = 2,   /**< Hide samples with no frame that matches `parent`. */
  PH_VIEW_RELATIVE = 4,        /**< Shares are of the visible samples, not of all. */
  /** For comparing builds and runs. A name loses what is numbered afresh each time, such as `.isra.0`.
   *  Functions of one name in one object are one, unless their files or such numbers tell them apart. All
   *  places of an object that have no symbol are one, and all JIT code is one object. An address counts
   *  from its function's start. */
  PH_VIEW_BY_NAME = 8,
  PH_VIEW_INLINES = 16, /**< Add to chains the functions inlined at each address, from debug information. */
  /** Leave out inlined frames; what they did counts for the function that they are in. */
  PH_VIEW_NO_INLINES = 32,
  PH_VIEW_EXACT_NAMES = 64, /**< With PH_VIEW_BY_NAME: names stay whole. */
  /** A blocked thread's stack ends at the program's own function that waited, without the kernel and the C
   *  library. A preempted one's ends in user code. Diffs and verdicts that are written always do so. */
  PH_VIEW_WAITS_IN_CALLERS = 128,
  /** In a heap's events, `malloc`, `operator new`, their kin and what they call are hidden, unless this is
   *  set. */
  PH_VIEW_SHOW_ALLOCATORS = 256
};

/** Which samples and frames a snapshot is made from. */
struct ph_view_opts {
  size_t sz;
  uint32_t flags;     /**< enum ph_view_flags */
  uint32_t frame_key; /**< enum ph_frame_key */
  uint32_t max_stack; /**< Keep only this many innermost frames; 0 for all. */
  uint32_t table;     /**< enum ph_table */
  /** For the `parent` sort key: a regular expression. NULL means "^sys_|^do_page_fault". */
  const char* parent;
  /** The outermost frame that matches this becomes the sample's leaf, and what it called is dropped. */
  const char* ignore_callees;
  const struct ph_filter* filters;
  size_t nr_filters;
  size_t filter_stride;
  const struct ph_dso_alias* aliases;
  size_t nr_aliases;
  size_t alias_stride;
  /** A regular expression. Frames that match drop out of the stacks of samples, and their callers take their
   *  self. A stack with none left is "[hidden]". */
  const char* hide;
};

/* ---- Writing ---- */

/** What a report shows. A page has entries, blocks, streams and lines, and with a time log a timeline. */
enum ph_write_subject {
  PH_SUBJECT_ENTRIES = 0, /**< The table of `perf report`, or with a baseline of `perf diff`. */
  PH_SUBJECT_BLOCKS = 1,
  PH_SUBJECT_STREAMS = 2,
  PH_SUBJECT_VERDICT = 3, /**< Whether repeated runs of a build are slower than those of a baseline. */
  PH_SUBJECT_LINES = 4,   /**< The hot lines of functions, or with a baseline their costs before and after. */
  PH_SUBJECT_ASSEMBLY = 5, /**< Their instructions. In JSON these two subjects are the same. */
  PH_SUBJECT_TIMELINE = 6, /**< One event's activity and spikes. */
  PH_SUBJECT_REQUESTS = 7, /**< Why the slow requests are slow. */
  PH_SUBJECT_SUMMARY = 8   /**< What matters, on one screen. The format "summary" is its text. */
};

/** Most of these are flags of `perf report`, and without them its defaults hold. */
enum ph_write_flags {
  PH_WRITE_CHILDREN = 0x1,
  PH_WRITE_NO_CHILDREN = 0x2,
  PH_WRITE_HIERARCHY = 0x4,
  PH_WRITE_NR_SAMPLES = 0x8, /**< These four add columns. */
  PH_WRITE_PERIODS = 0x10,
  PH_WRITE_CPU_UTILIZATION = 0x20,
  PH_WRITE_FORMULA = 0x40,
  PH_WRITE_MEM_MODE = 0x80,      /**< The default keys after PH_READ_MEM_MODE. */
  PH_WRITE_NO_BRANCHES = 0x100,  /**< Show samples, even if they have branches. */
  PH_WRITE_GROUP = 0x200,        /**< Show all events side by side. */
  PH_WRITE_NO_GROUP = 0x400,     /**< Show each event of a recorded group by itself. */
  PH_WRITE_QUIET = 0x800,        /**< No headers. */
  PH_WRITE_NO_PREAMBLE = 0x1000, /**< No lines about filters and losses before the first table. */
  /** The profile lacks its end, which JSON then says. An evlist that has read a truncated file knows that
   *  itself, until it is reset. */
  PH_WRITE_TRUNCATED = 0x2000,
  /** In pprof and OTLP, addresses and build ids but no names, for a host that symbolizes elsewhere. A frame
   *  that has nothing but its name keeps it. */
  PH_WRITE_ADDRESSES = 0x4000,
  /** A verdict by a sequential test: add pairs of runs for as long as there is too little evidence. */
  PH_WRITE_SEQUENTIAL = 0x10000,
  PH_WRITE_LAST_RUNS = 0x20000,  /**< The same test, when no more runs will come. */
  PH_WRITE_TIMES = 0x40000,      /**< In OTLP, the time of each sample. It needs PH_EVLIST_TIME_LOG. */
  PH_WRITE_SHORT_NAMES = 0x80000 /**< In the text of entries, trees and streams. */
};

enum ph_write_side_flags {
  PH_SIDE_NEW = 1, /**< It is no baseline: a further column of a diff, or a further run of the new build. */
  PH_SIDE_TRUNCATED = 2, /**< As PH_WRITE_TRUNCATED. A verdict refuses it. */
  /** For a verdict: the wall time of a further run. It is not tested, and names the functions that wait
   *  longer. */
  PH_SIDE_WAITS = 4
};

/** A profile to compare with. */
struct ph_write_side {
  size_t sz;
  struct ph_evlist* evlist; /**< Its symbols are resolved, so the call writes it too. */
  const char* name;         /**< NULL means "baseline", or "new". */
  const char* event;        /**< NULL means that of the options. With neither, events pair by their names. */
  uint32_t flags;           /**< enum ph_write_side_flags */
  uint32_t reserved;
  /** For ph_runs__add(): what the whole run took. If every run has this, the two times are tested too. */
  uint64_t elapsed_ns;
  uint64_t cpu_ns;     /**< With the kernel's, as wait4() tells. */
  uint64_t peak_bytes; /**< Its change is only shown. */
  /** NULL, or the side is only the samples and frames that this shows, so that one evlist can be both sides
   *  of a diff. The options' view then applies to that, and says how frames are named. A verdict refuses
   *  it. */
  const struct ph_view_opts* view;
};

enum ph_verdict {
  PH_VERDICT_TOO_LITTLE_EVIDENCE = 0,
  PH_VERDICT_NO_REGRESSION = 1,
  PH_VERDICT_REGRESSION = 2
};

/** A format ignores the members that are not for it. */
struct ph_write_opts {
  size_t sz;
  /** A profile: "pprof", which is gzipped and the default, "otlp" or "folded". A report: "text", "json",
   *  "html", "summary", or for a verdict also "markdown". */
  const char* format;
  /** The name of the one event to write. With NULL folded text has the default or first, and the rest all.
   *  An event with no samples gives an empty report, but no verdict. */
  const char* event;
  /** Only visible samples are written. Source lines are looked up unless frames go by function. */
  const struct ph_view_opts* view;
  uint32_t flags;   /**< enum ph_write_flags */
  uint32_t subject; /**< enum ph_write_subject */

  /* For reports. */
  const char* name; /**< What to call the evlist. NULL means "profile". */
  const char* sort; /**< These four are as perf's -s, -F, -g and -t. */
  const char* fields;
  const char* call_graph; /**< For streams, "folded" gives folded lines. */
  const char* separator;
  double percent_limit;
  int64_t max_entries;  /**< 0 means all entries, or five streams; negative means none. */
  uint32_t group_order; /**< The member that orders a group's rows. */
  uint32_t reserved;
  const struct ph_diff_opts* diff; /**< NULL orders a diff by the magnitude of the evlist's changes. */
  /** With one baseline, a report is a diff. A verdict takes all the other runs of both builds. */
  const struct ph_write_side* others;
  size_t nr_others;
  size_t other_stride;
  double min_effect; /**< For a verdict, in percent of the baseline's total. 0 means 1; negative means 0. */
  double alpha;      /**< Its chance of a false alarm, in percent. 0 means 5; negative means 0. */
  /** A verdict has too little evidence until it excludes a regression of this many percent. 0 means 10,
   *  or `min_effect` if that is more. */
  double rule_out;
  uint32_t* verdict; /**< If not NULL, it gets an enum ph_verdict. */
  /** Gets each warning about the report, and the call's `ctx`. With NULL they join the evlist's warnings. */
  int (*warn)(void* ctx, const char* text);

  /* For pprof and OTLP. What is 0 or NULL comes from the files that were read, or else from the samples. */
  int64_t time;     /**< When the profile starts, in nanoseconds since the epoch. */
  int64_t duration; /**< In nanoseconds. */
  int64_t period;   /**< The distance between two samples, of this type and unit: */
  const char* period_type;
  const char* period_unit;
  const char* program; /**< The path of the first mapping. */

  /* For lines, assembly and pages. Their `view` is ignored, in favour of the one above. */
  const struct ph_annotation_opts* annotation; /**< With NULL, a page has no source. */
  /** Where the baseline's sources are, if not where `annotation` says. The rest of it is ignored. */
  const struct ph_annotation_opts* baseline_annotation;

  const struct ph_timeline_opts* timeline; /**< For a timeline. Its `view` is ignored too. */
  const char* service;                     /**< OTLP's `service.name`. NULL means the program's name. */
  const struct ph_requests_opts* requests; /**< For requests. Its `view` and `event` are ignored too. */
  /** For the evlist alone, as the `view` of another side is for that. */
  const struct ph_view_opts* side_view;
  uint64_t max_bytes; /**< Of a summary's text. 0 means 4000, and the least is 256. */
};

/** Writes a report, or a profile that needs no binaries, a piece for each call of `write`. This resolves
 *  symbols, so it writes the evlist. */
PH_API int ph_evlist__write(struct ph_evlist* evlist, int (*write)(void* ctx, const void* bytes, size_t size),
                            void* ctx, const struct ph_write_opts* opts);

/** Starts a verdict on runs that are added one by one, so that only one need be in memory. It takes `view`
 *  and `event` from `opts`. With the format "html" it also keeps each build's samples, for a
 *  page; the `resolve` callback of each build's first evlist must then outlive the runs. */
PH_API int ph_runs__new(const struct ph_write_opts* opts, struct ph_runs** runs);
PH_API void ph_runs__delete(struct ph_runs* runs);

/** Adds a run of the baseline, or with PH_SIDE_NEW of the new build. Its evlist is then no longer needed. */
PH_API int ph_runs__add(struct ph_runs* runs, const struct ph_write_side* run);

/** Writes the verdict on the runs so far, as ph_evlist__write() would. It takes from `opts` the format, which
 *  is "text" by default, `flags`, and the members from `min_effect` to `warn`. The nth runs of the two builds
 *  count as a pair. Choose the number of runs first, or set PH_WRITE_SEQUENTIAL: otherwise to ask again until
 *  the verdict suits raises the chance of a false alarm. */
PH_API int ph_runs__write(struct ph_runs* runs, int (*write)(void* ctx, const void* bytes, size_t size),
                          void* ctx, const struct ph_write_opts* opts);

/* ---- Sort keys ---- */

/* For any table: comm, dso, symbol, symoff, srcline, srcfile, srcfunc, symbol_size, dso_size, cpu, socket
 * and time; tid, and pid, which as in perf is the thread too; tgid, the process; parent, the innermost
 * function that matches the view's pattern; label:KEY; state, a thread's; and field:NAME, a tracepoint's.
 * A thread or process is shown by the name that it has in its latest sample, by `time`.
 *
 * For PH_TABLE_BRANCHES only: dso_from, dso_to, symbol_from, symbol_to, addr_from, addr_to, srcline_from,
 * srcline_to, mispredict, in_tx, abort and cycles.
 *
 * After PH_READ_MEM_MODE: local_weight, weight, local_ins_lat, ins_lat, local_p_stage_cyc, p_stage_cyc, mem,
 * snoop, tlb, locked, blocked, symbol_daddr, dso_daddr, dcacheline, phys_daddr, data_page_size and
 * symbol_iaddr. */

/** How a key's values are meant to be shown. */
enum ph_key_type {
  PH_KEY_TEXT = 0,       /**< `text`; a label that is a number has it in decimal. */
  PH_KEY_NUMBER = 1,     /**< `number` */
  PH_KEY_THREAD = 2,     /**< The id in `number`, the name in `text`. */
  PH_KEY_TIME = 3,       /**< Nanoseconds in `number`. */
  PH_KEY_SYMBOL = 4,     /**< `mode` and `text`; if unknown, the address in `number`, or 0 by name. */
  PH_KEY_OFFSET = 5,     /**< As a symbol, with the offset into it in `number`. */
  PH_KEY_PER_SAMPLE = 6, /**< `number` is of one sample. Show it times the entry's count. */
  PH_KEY_SIZE = 7        /**< Bytes in `number`, unless unknown. */
};

struct ph_sort_key {
  size_t sz;
  const char* name;   /**< In full, such as "symbol". */
  const char* header; /**< perf's column header. */
  uint32_t type;      /**< enum ph_key_type */
  uint32_t needs;     /**< enum ph_dimension: what the evlist must keep. */
  uint32_t level;     /**< In a hierarchy, the level that it groups. */
  uint32_t reserved;
};

/** Describes the key that `name` selects: a key's name or a prefix of it in any case, or "label:KEY", which
 *  is described as "label". The strings are static. An unknown name's error lists the known ones. */
PH_API int ph_sort_key__find(const char* name, struct ph_sort_key* key);

/* ---- Entry ops ---- */

enum ph_row_flags {
  PH_ROW_SELF = 1 /**< It counts in the entry's self figures, not only in its children. */
};

/** The samples of a row whose periods lie close together: `max` is less than 1/16 above `min`. */
struct ph_bucket {
  size_t sz;
  int64_t min; /**< These two are exact. */
  int64_t max;
  double count; /**< None of the three is scaled. Decay makes fractions of a count. */
};

/** A sample of the time log, or the part of it that lies in a window. */
struct ph_timed_sample {
  size_t sz;
  uint64_t time;
  int64_t count; /**< These two are neither scaled nor decayed. */
  int64_t period;
};

/** The samples that share a context and a stack. */
struct ph_row {
  size_t sz;
  int64_t count;
  int64_t period;
  uint64_t time; /**< The start of its bucket, if time is kept. */
  const struct ph_context* context;
  /** Leaf first, at least one. Lines are looked up unless frames go by function. */
  const struct ph_frame* frames;
  size_t depth;
  size_t frame_stride;
  uint32_t flags; /**< enum ph_row_flags */
  uint32_t scale;
  double exact_count; /**< `count` and `period` without the rounding of decay. Take means from these. */
  double exact_period;
  const struct ph_bucket* buckets; /**< Ascending. None without PH_EVLIST_DISTRIBUTIONS. */
  size_t nr_buckets;
  size_t bucket_stride;
  const struct ph_timed_sample* samples; /**< In no order. None without PH_HISTS_TIMES. */
  size_t nr_samples;
  size_t sample_stride;
  /** With PH_HISTS_FRAME_NUMBERS this is the stack, leaf first, and `frames` has only those that no
   *  earlier call had, which may be none. Frames are numbered from 0 in the order in which they come. */
  const uint32_t* frame_numbers;
  size_t nr_frame_numbers;
};

/** Gives each entry of one hists `size` bytes of the host's own, zeroed, and shows it each row that
 *  counts in that entry, once. `ctx` must outlive the hists. Any callback may be NULL. */
struct ph_hist_entry_ops {
  size_t sz;
  size_t size;
  size_t align; /**< A power of two; 0 means that of malloc. */
  void* ctx;
  int (*init)(void* ctx, void* ext);
  int (*add_row)(void* ctx, void* ext, const struct ph_row* row);
  void (*destroy)(void* ctx, void* ext); /**< For each `ext` whose `init` succeeded. */
  /** Nonzero if the entry of `a` is listed before its sibling `b`. It must be a strict weak order, and the
   *  usual order breaks its ties. */
  int (*comes_before)(void* ctx, const void* a, const void* b);
  uint64_t reserved; /**< Where `sz` ends before this, a row's frames and labels end before their `_size`
                        members. */
};

/* ---- Hists ---- */

enum ph_hists_flags {
  PH_HISTS_CHILDREN = 1,   /**< A sample also counts, once, for the entry of each frame of its stack. */
  PH_HISTS_CALLCHAINS = 2, /**< Keep what ph_hists__create_callchain() needs. */
  PH_HISTS_CALLEE = 4,     /**< Callchains run from callee to caller, not from caller to callee. */
  /** A level for each key, or each `{a,b}` group of them. A parent's self is the sum of its children's; its
   *  children figure counts once each sample that any of theirs does. Only leaves have callchains. */
  PH_HISTS_HIERARCHY = 8,
  PH_HISTS_TIMES = 16, /**< Entry ops see what the time log has of each row. */
  /** Entry ops see each frame once, and from then on only its number. That is far faster for deep stacks. */
  PH_HISTS_FRAME_NUMBERS = 32
};

struct ph_hists_opts {
  size_t sz;
  /** The keys to group by, with commas between. NULL means "comm,dso,symbol"; "" gives one entry. */
  const char* sort;
  /** What orders entries first: any of the keys, and overhead_children, overhead, overhead_sys,
   *  overhead_us, overhead_guest_sys, overhead_guest_us, sample, period, max, p50 and p99. Then come
   *  children, self and the keys. Figures descend by magnitude. */
  const char* order;
  const struct ph_view_opts* view;
  const struct ph_hist_entry_ops* ops;
  uint32_t flags; /**< enum ph_hists_flags */
  uint32_t reserved;
};

struct ph_hists_info {
  size_t sz;
  int64_t count; /**< Of all samples, hidden ones included. */
  int64_t period;
  int64_t visible_count;
  int64_t visible_period;
  /** What shares are of: `period`, or `visible_period` if relative, with negative rows by their magnitude. */
  int64_t base;
  int64_t unresolved_period; /**< Of the visible samples that have no symbol; 0 if no key needs symbols. */
  uint32_t nr_entries;
  uint32_t nr_keys;
  uint32_t nr_levels; /**< 1 unless it is a hierarchy. */
  uint32_t scale;
  int64_t unmapped_count; /**< Of the samples at addresses that no mapping covered and nothing named. */
  int64_t unmapped_period;
};

/** An entry's place in a hierarchy, in a hists or a diff. */
struct ph_hist_entry {
  size_t sz;
  uint32_t parent; /**< PH_NONE at the top. */
  uint32_t level;  /**< 0 at the top. */
  uint32_t nr_children;
  uint32_t nr_descendants; /**< They are the entries that follow it. */
};

/** An entry's figures. Its share is a period over the hists' `base`. */
struct ph_hist_value {
  size_t sz;
  int64_t count;
  int64_t period;
  int64_t children_count; /**< Self included. Without PH_HISTS_CHILDREN, the same as self. */
  int64_t children_period;
  int64_t period_sys; /**< `period`, split by the samples' mode. */
  int64_t period_us;
  int64_t period_guest_sys;
  int64_t period_guest_us;
  int64_t faded_count; /**< The part of self that has lost its callers to decay, and so is in no callchain. */
  int64_t faded_period;
  /** Of the periods of single samples, for self, and not scaled. 0 without PH_EVLIST_DISTRIBUTIONS. */
  int64_t min;
  int64_t max;
  int64_t p50; /**< Percentiles, to within 1/32. */
  int64_t p99;
};

enum ph_hist_key_flags {
  PH_HIST_KEY_UNKNOWN = 1, /**< No symbol, object, parent or label. `text` is "[unknown]" or the like. */
  PH_HIST_KEY_INLINED = 2
};

/** An entry's value for one sort key. */
struct ph_hist_key {
  size_t sz;
  const char* text;
  int64_t number;
  uint32_t mode;    /**< enum ph_mode */
  uint32_t flags;   /**< enum ph_hist_key_flags */
  const char* path; /**< The whole path of the source file that tells this value from others, or "". */
};

/** Groups the evsel's samples. This resolves symbols, so it writes the evlist. */
PH_API int ph_evsel__create_hists(struct ph_evsel* evsel, const struct ph_hists_opts* opts,
                                  struct ph_hists** hists);
PH_API void ph_hists__delete(struct ph_hists* hists);
PH_API int ph_hists__info(const struct ph_hists* hists, struct ph_hists_info* info);

/** Describes one of the hists' keys. A label's name is "label:KEY" and its header is KEY. */
PH_API int ph_hists__sort_key(const struct ph_hists* hists, uint32_t key, struct ph_sort_key* sort_key);

/** Entries are numbered in output order: depth first, hottest sibling first. An entry has a value for the
 *  keys of its own level and those above. */
PH_API int ph_hists__entry(const struct ph_hists* hists, uint32_t index, struct ph_hist_entry* entry);
PH_API int ph_hists__value(const struct ph_hists* hists, uint32_t entry, struct ph_hist_value* value);
PH_API int ph_hists__key(const struct ph_hists* hists, uint32_t entry, uint32_t key,
                         struct ph_hist_key* value);

/** The same for `nr_entries` entries from `first` on, and several times as fast. `values` gets an element for
 *  each entry, and `keys` one for each key of each entry, entry by entry. Either may be NULL. A size is that
 *  of an element, and is stored as its `sz`. A key of a level below its entry's is "" and
 *  PH_HIST_KEY_UNKNOWN. */
PH_API int ph_hists__rows(const struct ph_hists* hists, uint32_t first, uint32_t nr_entries,
                          struct ph_hist_value* values, size_t value_size, struct ph_hist_key* keys,
                          size_t key_size);

/** The entry's extension, if the hists was made with ops. */
PH_API int ph_hists__ext(const struct ph_hists* hists, uint32_t entry, const void** ext);

/* ---- Callchains ---- */

enum ph_callchain_mode {
  PH_CALLCHAIN_GRAPH = 0,   /**< A tree. Shares are of the hists' base. */
  PH_CALLCHAIN_FRACTAL = 1, /**< A tree. Shares are of the parent's total, or at the top of the entry's. */
  PH_CALLCHAIN_FLAT = 2     /**< A node for each whole path, with no children: perf's flat and folded. */
};

struct ph_callchain_opts {
  size_t sz;
  double min_percent; /**< Leave out nodes whose share is under this percentage. */
  uint32_t mode;      /**< enum ph_callchain_mode */
  uint32_t limit;     /**< The most children of any node, and the most top nodes; 0 for all. */
  uint32_t max_depth; /**< The most frames on a path from the top; 0 for all. */
  uint32_t reserved;
};

enum ph_callchain_node_flags { PH_NODE_CUT = 1 /**< Some of its chains go on past `max_depth`. */ };

/** A run of frames that ends where chains part or one ends. Its total is `hit` plus `children_hit`. */
struct ph_callchain_node {
  size_t sz;
  int64_t hit;          /**< The period of the chains that end here. */
  int64_t children_hit; /**< The period of those that go further, whether their nodes are kept or not. */
  int64_t hit_count;    /**< The same two, in samples. */
  int64_t children_hit_count;
  int64_t base;    /**< What its share is of. In a fractal that is a total, and may be negative. */
  uint32_t parent; /**< PH_NONE at the top. */
  uint32_t depth;  /**< 0 at the top. */
  uint32_t nr_children;
  uint32_t nr_frames;
  int64_t baseline_total; /**< In a tree of changes: the node's total in the baseline, and the base there. */
  int64_t baseline_base;
  uint32_t flags; /**< enum ph_callchain_node_flags */
  uint32_t reserved;
};

enum ph_branch_stats_flags {
  PH_STATS_SOURCE = 1, /**< A branch left from the frame. With neither flag it is a frame of the stack. */
  PH_STATS_TARGET = 2,
  PH_STATS_FORWARD = 4, /**< These four describe branches of a known type. The first two, conditional ones. */
  PH_STATS_BACKWARD = 8,
  PH_STATS_CROSS_4K = 16,
  PH_STATS_CROSS_2M = 32
};

/** What the branches at one frame of a branch history did. The first three are a source's. */
struct ph_branch_stats {
  size_t sz;
  double cycles;           /**< The mean for each visit. */
  double iterations;       /**< If it closes a loop, the mean number of trips; otherwise 0. */
  double iteration_cycles; /**< The mean for each trip. */
  double predicted;        /**< The share of visits that were not mispredicted, where 1 is all. */
  double aborted;
  uint32_t types; /**< Bit N is set if type N was seen, for N above 0. */
  uint32_t flags; /**< enum ph_branch_stats_flags */
};

/** Builds an entry's call tree, down to `min_percent`. Nodes are numbered depth first, hottest sibling
 *  first. The callchain outlives the hists. */
PH_API int ph_hists__create_callchain(const struct ph_hists* hists, uint32_t entry,
                                      const struct ph_callchain_opts* opts, struct ph_callchain** callchain);
PH_API void ph_callchain__delete(struct ph_callchain* callchain);

/** 0 for NULL, as every count. */
PH_API uint32_t ph_callchain__nr_nodes(const struct ph_callchain* callchain);
PH_API int ph_callchain__node(const struct ph_callchain* callchain, uint32_t index,
                              struct ph_callchain_node* node);

/** A node's frames, in the hists' order. Only what the frame key compares is filled in; by address or
 *  srcline that includes the file's base name and the line. */
PH_API int ph_callchain__frame(const struct ph_callchain* callchain, uint32_t node, uint32_t index,
                               struct ph_frame* frame);

/** All zeros unless the hists is of PH_TABLE_HISTORIES. */
PH_API int ph_callchain__branch(const struct ph_callchain* callchain, uint32_t node, uint32_t index,
                                struct ph_branch_stats* stats);

/* ---- Streams ---- */

struct ph_evsel_streams_info {
  size_t sz;
  const char* name; /**< The event's. */
  const char* unit;
  int64_t count; /**< Of the whole event. */
  int64_t period;
  int64_t base;      /**< What shares are of, as in ph_hists_info. */
  uint64_t nr_paths; /**< Distinct paths, of which the streams are the hottest. */
  int64_t visible_count;
  int64_t visible_period;
  uint32_t scale;
  uint32_t reserved;
};

/** One whole path, whichever threads ran it. */
struct ph_stream {
  size_t sz;
  int64_t count;
  int64_t period;
  double share;    /**< `period` over the event's base, where 1 is all. */
  uint64_t cycles; /**< Of a branch history: the sum of its sources' means, each rounded down. */
  uint32_t nr_frames;
  uint32_t reserved;
};

/** Finds the `max_streams` hottest whole paths of each event. Ties go by the frames' names. This resolves
 *  symbols, so it writes the evlist. */
PH_API int ph_evlist__create_streams(struct ph_evlist* evlist, uint32_t max_streams,
                                     const struct ph_view_opts* view, struct ph_evlist_streams** streams);
PH_API void ph_evlist_streams__delete(struct ph_evlist_streams* streams);

/** One for each evsel, in their order, even if it has no samples. */
PH_API uint32_t ph_evlist_streams__nr_evsels(const struct ph_evlist_streams* streams);
PH_API int ph_evlist_streams__entry(const struct ph_evlist_streams* streams, uint32_t index,
                                    const struct ph_evsel_streams** evsel_streams);

PH_API int ph_evsel_streams__info(const struct ph_evsel_streams* streams, struct ph_evsel_streams_info* info);
PH_API uint32_t ph_evsel_streams__nr_streams(const struct ph_evsel_streams* streams);

/** Streams are numbered hottest first. */
PH_API int ph_evsel_streams__stream(const struct ph_evsel_streams* streams, uint32_t index,
                                    struct ph_stream* stream);

/** A stream's frames, leaf first, as they were added. Only what the frame key compares is filled in. */
PH_API int ph_evsel_streams__frame(const struct ph_evsel_streams* streams, uint32_t stream, uint32_t index,
                                   struct ph_frame* frame);

PH_API int ph_evsel_streams__branch(const struct ph_evsel_streams* streams, uint32_t stream, uint32_t index,
                                    struct ph_branch_stats* stats);

/* ---- Basic blocks ---- */

struct ph_block_hists_info {
  size_t sz;
  int64_t cycles;         /**< What a block's share of cycles is of. */
  int64_t average_cycles; /**< The sum of the blocks' averages. */
  uint32_t nr_blocks;
  uint32_t scale;
};

enum ph_block_flags {
  PH_BLOCK_HAS_START = 1 /**< If not, its start is given as the function's, with no line. */
};

/** All runs that ended on one branch. */
struct ph_block {
  size_t sz;
  int64_t count;
  int64_t cycles;
  int64_t average_cycles; /**< Rounded down, and not scaled. */
  uint32_t flags;         /**< enum ph_block_flags */
  uint32_t reserved;
  double exact_average_cycles;
};

/** Sums cycles by basic block, with source lines. The view's table and frame key are ignored. This resolves
 *  symbols, so it writes the evlist. */
PH_API int ph_evsel__create_block_hists(struct ph_evsel* evsel, const struct ph_view_opts* view,
                                        struct ph_block_hists** blocks);
PH_API void ph_block_hists__delete(struct ph_block_hists* blocks);
PH_API int ph_block_hists__info(const struct ph_block_hists* blocks, struct ph_block_hists_info* info);

/** Blocks are numbered most cycles first. */
PH_API int ph_block_hists__block(const struct ph_block_hists* blocks, uint32_t index, struct ph_block* block);

/** The lowest known start, and the branch that ends the block. Either may be NULL. */
PH_API int ph_block_hists__range(const struct ph_block_hists* blocks, uint32_t index, struct ph_frame* start,
                                 struct ph_frame* end);

/* ---- Annotation ---- */

enum ph_annotation_flags {
  PH_ANNOTATION_NO_SOURCE = 1,     /**< Open no source file, so that lines have only their numbers. */
  PH_ANNOTATION_NO_ASSEMBLY = 2,   /**< List no instructions. */
  PH_ANNOTATION_INLINED_LINES = 4, /**< Also list the lines of inlined code. */
  PH_ANNOTATION_INTEL = 8,         /**< Intel's syntax for x86, in place of AT&T's. */
  PH_ANNOTATION_QUIET = 16         /**< Missing code and sources get no warning. */
};

struct ph_annotation_opts {
  size_t sz;
  /** Only functions of this name, even if they have only what they call. NULL means the hottest by self.
   *  Inlined ones count if there is no other, with PH_ANNOTATION_INLINED_LINES, or for "NAME (inlined)". */
  const char* function;
  const struct ph_view_opts* view; /**< Its table, frame key and flags for inlines are ignored. */
  /** These two lists end in NULL, and may be NULL. A map is "OLD=NEW", for a folder that has moved. */
  const char* const* prefix_maps;
  /** Each is tried with ever shorter ends of a path. A file there must show that it is the source. */
  const char* const* source_dirs;
  /** Is asked first for each source, which must be a regular file. */
  int (*open_source)(void* ctx, struct ph_file_request* request);
  void* ctx;
  uint32_t max_functions; /**< 0 means 10. */
  uint32_t flags;         /**< enum ph_annotation_flags */
};

struct ph_annotation_info {
  size_t sz;
  int64_t count; /**< Of all samples, hidden ones included. */
  int64_t period;
  int64_t base;              /**< What shares are of. */
  int64_t unresolved_period; /**< Of the visible samples that are in no function. */
  uint32_t nr_functions;
  uint32_t scale;
};

/** Its lines' `count` and `period` sum to its own. So do its instructions', if it has any. */
struct ph_annotated_function {
  size_t sz;
  const char* name;
  const char* dso;
  int64_t count;
  int64_t period;
  int64_t calls_count; /**< Of the samples in other functions below it. */
  int64_t calls_period;
  uint32_t nr_lines;
  uint32_t nr_instructions; /**< 0 for an inlined function, or frames that came with their names. */
  uint32_t entry_line;      /**< The number of the line where it is entered, or 0. */
  uint32_t reserved;
};

enum ph_annotated_line_flags {
  PH_LINE_IN_FUNCTION = 1,    /**< If not, it is context or a line of inlined code. */
  PH_LINE_SOURCE_NEWER = 2,   /**< Its file is newer than the binary, and has no checksum to test. */
  PH_LINE_SOURCE_DIFFERS = 4, /**< Its file is not the one that was compiled, so it has no text. */
  PH_LINE_HAS_TEXT = 8        /**< Its source was found. */
};

struct ph_annotated_line {
  size_t sz;
  const char* file;   /**< Empty for code whose line is unknown. */
  const char* text;   /**< Empty without PH_LINE_HAS_TEXT. */
  const char* source; /**< The path that the text was read from; empty if it was handed over or fetched. */
  int64_t count;      /**< With all that was inlined at this line. */
  int64_t period;
  int64_t calls_count; /**< Of the samples in what it called, each counted once. */
  int64_t calls_period;
  int64_t inlined_count; /**< Of inlined code that was written at this line. Other lines have it as self. */
  int64_t inlined_period;
  uint32_t line;
  uint32_t flags; /**< enum ph_annotated_line_flags */
};

enum ph_annotated_instruction_flags {
  PH_INSTRUCTION_CALL = 1,
  PH_INSTRUCTION_JUMP = 2,
  PH_INSTRUCTION_HAS_TARGET = 4 /**< It jumps to `target`, in the same function. */
};

struct ph_annotated_instruction {
  size_t sz;
  const char* text; /**< Empty for a sampled place whose code is unknown. */
  uint64_t offset;  /**< These two count from the function's start. */
  uint64_t target;
  int64_t count;
  int64_t period;
  int64_t calls_count;
  int64_t calls_period;
  int64_t block_count; /**< From branch stacks: the runs of the basic block that it ends, and their cycles. */
  int64_t block_cycles;
  uint32_t size;
  uint32_t line_index; /**< Into the function's lines. */
  uint32_t flags;      /**< enum ph_annotated_instruction_flags */
  uint32_t reserved;
};

/** Sums the samples of functions by line and by instruction. This resolves symbols, so it writes the evlist.
 *  What it cannot find, such as a source or a disassembler, joins the evlist's warnings. */
PH_API int ph_evsel__create_annotation(struct ph_evsel* evsel, const struct ph_annotation_opts* opts,
                                       struct ph_annotation** annotation);
PH_API void ph_annotation__delete(struct ph_annotation* annotation);
PH_API int ph_annotation__info(const struct ph_annotation* annotation, struct ph_annotation_info* info);

/** Functions are numbered hottest first. */
PH_API int ph_annotation__function(const struct ph_annotation* annotation, uint32_t index,
                                   struct ph_annotated_function* function);

/** Lines go by file, the function's own first, and then by number. */
PH_API int ph_annotation__line(const struct ph_annotation* annotation, uint32_t function, uint32_t index,
                               struct ph_annotated_line* line);
PH_API int ph_annotation__instruction(const struct ph_annotation* annotation, uint32_t function,
                                      uint32_t index, struct ph_annotated_instruction* instruction);

/* ---- Timelines ---- */

struct ph_timeline_opts {
  size_t sz;
  /** Its table must be that of samples. It may have one window; with none, the timeline is of all that the
   *  time log covers. */
  const struct ph_view_opts* view;
  uint32_t nr_slices;   /**< 0 means 100. At most 100,000. */
  uint32_t max_listed;  /**< How many threads are listed by themselves; 0 means 8. At most 1,000. */
  uint32_t max_threads; /**< For the search for spikes. 0 means as many as the evlist has. */
  uint32_t reserved;
};

struct ph_timeline_info {
  size_t sz;
  uint64_t start; /**< Of the first sample. */
  uint64_t end;   /**< Just after the last. */
  uint64_t slice_length;
  uint32_t nr_slices; /**< The last may be cut short, and there may be fewer than were asked for. */
  uint32_t nr_threads;
  /** An event with PH_EVSEL_LEVEL has these and no spikes. Its one thread stands for all, and `running` has
   *  the highest level in each slice. */
  uint32_t nr_growths;
  uint32_t reserved;
};

/** A stack whose level only grows: its lowest in each 16th of the time never falls, and rises at least
 *  thrice. */
struct ph_growth {
  size_t sz;
  int64_t first_level; /**< At the timeline's start and end. */
  int64_t last_level;
  uint64_t last_rise; /**< When it was last added to. */
  uint32_t nr_frames;
  uint32_t reserved;
};

/** One thread, or all those that have no place of their own. Those have no name, and ids of -1. */
struct ph_timeline_thread {
  size_t sz;
  const char* comm;
  const int64_t* running; /**< These four have a period for each slice, neither scaled nor decayed. */
  const int64_t* blocked;
  const int64_t* preempted;
  const int64_t* unknown;
  int32_t pid;
  int32_t tid;
  uint32_t nr_threads;
  uint32_t reserved;
};

enum ph_spike_flags {
  PH_SPIKE_AT_EDGE = 1,        /**< It may be the program starting up or shutting down. */
  PH_SPIKE_SEVERAL_THREADS = 2 /**< Its periods are sums over all running threads. */
};

/** An interval in which a function took far more than at any other time, or a thread's samples stopped. */
struct ph_spike {
  size_t sz;
  uint64_t start;
  uint64_t end;
  const char* comm;     /**< Of the thread that has most of it. The ids are -1 if all threads stalled. */
  int64_t period;       /**< Of its cause in the interval, in `state`; with no cause, of the thread. */
  int64_t usual_period; /**< The same, in an interval of that length elsewhere. */
  int32_t pid;
  int32_t tid;
  uint32_t state;         /**< enum ph_thread_state. It is unknown if it is the samples that stopped. */
  uint32_t flags;         /**< enum ph_spike_flags */
  uint32_t nr_frames;     /**< Of the hottest path through its cause. */
  uint32_t cause;         /**< The frame that explains it, or PH_NONE if the samples stopped. */
  const int64_t* periods; /**< Four of its cause in the interval, by enum ph_thread_state. */
  uint32_t nr_threads;    /**< How many have the spike. */
  uint32_t nr_wakers; /**< For a wait, if there are wake-ups: the length of the chain that it waited for. */
  /** enum ph_waker: what ended the last wait of that chain. PH_WAKER_THREAD if it ends in work. */
  uint32_t ending;
  uint32_t reserved;
};

/** A thread's part in a spike. */
struct ph_spike_thread {
  size_t sz;
  const char* comm;
  int64_t period;
  int32_t pid;
  int32_t tid;
  uint32_t state;     /**< enum ph_thread_state */
  uint32_t nr_frames; /**< Of its hottest path. */
  uint32_t cause;     /**< The frame that says most, or PH_NONE if its samples stopped. */
  uint32_t is_guess;  /**< 1 for a waker that no record shows, but that exited just before the wait ended. */
};

/** Sums an event's samples by thread and slice of time, which needs PH_EVLIST_TIME_LOG. This resolves
 *  symbols, so it writes the evlist. Until it is asked for spikes, the timeline keeps a copy of the samples
 *  that its view shows, at 24 bytes each. */
PH_API int ph_evsel__create_timeline(struct ph_evsel* evsel, const struct ph_timeline_opts* opts,
                                     struct ph_timeline** timeline);
PH_API void ph_timeline__delete(struct ph_timeline* timeline);
PH_API int ph_timeline__info(const struct ph_timeline* timeline, struct ph_timeline_info* info);

/** Threads are numbered busiest first, and then come the rest as one. */
PH_API int ph_timeline__thread(const struct ph_timeline* timeline, uint32_t index,
                               struct ph_timeline_thread* thread);

/** Counts the spikes, of which there are at most 20. The first call that asks about spikes searches for them,
 *  and others wait for it. The search does not touch the evlist, so an agent can leave it to another
 *  thread. */
PH_API int ph_timeline__find_spikes(const struct ph_timeline* timeline, uint32_t* nr_spikes);

/** Spikes are numbered strongest first, and those at the edges last. */
PH_API int ph_timeline__spike(const struct ph_timeline* timeline, uint32_t index, struct ph_spike* spike);

/** The frames of a spike's path, leaf first. */
PH_API int ph_timeline__frame(const struct ph_timeline* timeline, uint32_t spike, uint32_t index,
                              struct ph_frame* frame);

/** First come the `nr_threads` that have the spike, its own first. Then come the `nr_wakers`: the thread that
 *  woke its own, the one that woke that, and so on. */
PH_API int ph_timeline__spike_thread(const struct ph_timeline* timeline, uint32_t spike, uint32_t index,
                                     struct ph_spike_thread* thread);

/** The frames of that thread's path, leaf first. */
PH_API int ph_timeline__spike_thread_frame(const struct ph_timeline* timeline, uint32_t spike,
                                           uint32_t thread, uint32_t index, struct ph_frame* frame);

/** At most 20, largest first. Their frames are leaf first. */
PH_API int ph_timeline__growth(const struct ph_timeline* timeline, uint32_t index, struct ph_growth* growth);
PH_API int ph_timeline__growth_frame(const struct ph_timeline* timeline, uint32_t growth, uint32_t index,
                                     struct ph_frame* frame);

/* ---- The critical path and latency ---- */

struct ph_critical_path_opts {
  size_t sz;
  uint64_t start; /**< Only this part of the thread's life, on the samples' clock. */
  uint64_t end;   /**< Exclusive. 0 means no end. */
  int32_t tid; /**< 0 means the first thread of the recorded program, or else the one that is seen first. */
  uint32_t reserved;
};

/** Adds to the event "critical-path" of `evlist`. It gives each moment of a thread's life to the thread that
 *  it was in the end waiting for, with that thread's context and stack. Where a chain ends in a wait, an
 *  innermost frame such as `[timer]` says what ended that.
 *
 *  `wall` is an event of spans with the label "waker" (see enum ph_waker). It is of another evlist, which has
 *  PH_EVLIST_TIME_LOG and keeps threads, labels and all that `evlist` keeps. That one is only read. As in a
 *  merge, `evlist` gets its warnings and losses. After a failure, it may have a part of the samples. */
PH_API int ph_evlist__add_critical_path(struct ph_evlist* evlist, const struct ph_evsel* wall,
                                        const struct ph_critical_path_opts* opts, struct ph_evsel** path);

/** Likewise for the event "latency", which needs no wakers. It has the running time, each moment of it over
 *  the number of threads that ran then. */
PH_API int ph_evlist__add_latency(struct ph_evlist* evlist, const struct ph_evsel* wall,
                                  struct ph_evsel** latency);

/* ---- Spans and requests ---- */

/** A stretch of one thread's time. A request is one span or several, and its first span names it.
 *
 *  A view gives each sample in a span the labels "span.name" and "span.duration" of the innermost span,
 *  "request.name", "request.duration" and "request.id", and "request.speed", which is "slow" or "usual". It
 *  also gets the labels of that span, of the request's spans around it, and of the request's first span. A
 *  filter of "span.within" matches the names of all those. */
struct ph_span {
  size_t sz;
  const char* name;
  uint64_t start; /**< In nanoseconds, on the samples' clock. */
  uint64_t end;   /**< Exclusive. */
  /** Spans with one id are one request. With 0, it belongs to the request of the span that it lies in on its
   *  thread, or to the only one that lies in it, or else is a request by itself. */
  uint64_t request;
  int32_t tid; /**< As in the samples' contexts. */
  uint32_t reserved;
  const struct ph_label* labels;
  size_t nr_labels;
  size_t label_stride;
  size_t name_size; /**< 0 if `name` ends in a NUL. */
};

/** Adds spans. Any thread may call it at any time, even while another writes the evlist, and before or after
 *  the spans' samples are added. It takes a lock of its own, so a signal handler may not. Give all spans of a
 *  request in one call, so that they are kept and dropped together. It needs PH_EVLIST_TIME_LOG, and adds all
 *  or nothing. */
PH_API int ph_evlist__add_spans(struct ph_evlist* evlist, const struct ph_span* spans, size_t nr_spans,
                                size_t stride);

/** Adds the spans of a file of Chrome's trace-event JSON. Read the samples first: it then fails if the two
 *  hardly overlap. After a failure, the spans that came before it are kept. */
PH_API int ph_evlist__read_spans(struct ph_evlist* evlist, const char* path);

struct ph_requests_opts {
  size_t sz;
  /** Windows, and filters of the labels of spans, choose requests. The other filters choose samples. */
  const struct ph_view_opts* view;
  /** NULL means wall time, or else the default or first event. If wall time has only waits, both count. */
  const char* event;
  const char* name;    /**< Only the requests, or the inner spans, of this name; NULL for all. */
  uint64_t slow_above; /**< In nanoseconds. With 0, the slowest 1% of each name are slow. */
};

enum ph_requests_flags {
  PH_REQUESTS_WAITS = 1, /**< The samples show waits. If not, time off the CPU is `unsampled`. */
  /** The event is not in time, and the gaps between its samples have told the rate. */
  PH_REQUESTS_ESTIMATES = 2
};

struct ph_requests_info {
  size_t sz;
  uint64_t nr_outside; /**< Requests that are left out, as a recording does not reach over them. */
  uint32_t nr_groups;
  uint32_t flags; /**< enum ph_requests_flags */
};

/** The requests of one name, or the spans of one name that are only parts of requests. Times are
 *  nanoseconds. */
struct ph_request_group {
  size_t sz;
  const char* name;
  uint64_t count; /**< Of those that end in the time log, as are the next two. */
  uint64_t median;
  uint64_t p99;
  uint64_t worst;
  /** Those that were compared, whose samples are all there. If there are none, the times below are 0. */
  uint64_t nr_slow;
  uint64_t nr_usual;
  int64_t usual_mean;
  int64_t difference; /**< How much longer the slow ones take. The causes and the remainder sum to it. */
  int64_t remainder;
  int64_t preempted; /**< These three are parts of the remainder. */
  int64_t between_spans;
  int64_t unsampled;
  uint32_t nr_causes;
  uint32_t nr_listed; /**< For ph_requests__slow(). */
  uint32_t is_inner;
  uint32_t reserved;
};

/** A function in which the slow requests take more time than the usual ones. */
struct ph_cause {
  size_t sz;
  const char* function; /**< Empty if it has no symbol. */
  int64_t period;       /**< How many nanoseconds more, for each request. */
  int64_t usual_period;
  uint64_t nr_requests; /**< The slow ones that have it. */
  uint32_t state;       /**< enum ph_thread_state */
  uint32_t nr_frames;
  uint32_t frame;  /**< The index of the function's. */
  uint32_t ending; /**< enum ph_waker: for a wait, what ends its critical path. */
  /** With wake-ups: what the thread at the end of that path did for most of the wait. NULL if there is
   *  none. */
  const char* waker_function;
  int64_t waker_period;
  int32_t waker_tid;
  uint32_t waker_state;
  uint32_t nr_waker_frames;
  uint32_t is_waker_a_guess;
};

/** Sets the slow requests of each name against the rest. What is within sampling noise is not named. */
PH_API int ph_evlist__create_requests(struct ph_evlist* evlist, const struct ph_requests_opts* opts,
                                      struct ph_requests** requests);
PH_API void ph_requests__delete(struct ph_requests* requests);
PH_API int ph_requests__info(const struct ph_requests* requests, struct ph_requests_info* info);

/** By the sum of their durations, with inner spans last. */
PH_API int ph_requests__group(const struct ph_requests* requests, uint32_t index,
                              struct ph_request_group* group);

/** The slow ones, slowest first, each as one span with no labels. One that had no id gets that of its
 *  label. */
PH_API int ph_requests__slow(const struct ph_requests* requests, uint32_t group, uint32_t index,
                             struct ph_span* request);

/** Largest first. */
PH_API int ph_requests__cause(const struct ph_requests* requests, uint32_t group, uint32_t index,
                              struct ph_cause* cause);

/** The cause's hottest path, leaf first, and after it the waker's. */
PH_API int ph_requests__frame(const struct ph_requests* requests, uint32_t group, uint32_t cause,
                              uint32_t index, struct ph_frame* frame);

/* ---- Comparisons ---- */

/** A side's result. What a side lacks counts as 0. */
enum ph_diff_compute {
  PH_DIFF_DELTA_ABS = 0, /**< Its share less the baseline's, ordered by magnitude. */
  PH_DIFF_DELTA = 1,
  PH_DIFF_RATIO = 2, /**< Its period over the baseline's. None if the baseline lacks the entry. */
  PH_DIFF_WDIFF = 3, /**< Its weighted period less the baseline's. None as for a ratio. */
  PH_DIFF_SHARE = 4  /**< Its own share, as for the members of an event group. */
};

enum ph_diff_flags {
  PH_DIFF_FLAG_BASELINE_ONLY = 1 /**< Only entries that the baseline and another side have. */
};

struct ph_diff_opts {
  size_t sz;
  int64_t baseline_weight; /**< These two are for PH_DIFF_WDIFF; 0 means 1. */
  int64_t weight;
  uint32_t compute; /**< enum ph_diff_compute */
  uint32_t order;   /**< The side whose results order the entries, descending; 0 for the baseline's period. */
  uint32_t flags;   /**< enum ph_diff_flags */
  uint32_t reserved;
};

struct ph_diff_info {
  size_t sz;
  uint32_t nr_entries;
  uint32_t nr_sides;
};

/** What found no partner between a side and the baseline, as shares of self periods. */
struct ph_diff_side {
  size_t sz;
  double only_in_baseline;
  double only_here;
};

enum ph_diff_value_flags { PH_DIFF_VALUE_HAS_RESULT = 1 };

/** An entry on one side. */
struct ph_diff_value {
  size_t sz;
  int64_t period; /**< With children, theirs. For a block, the self period of its function's samples. */
  double share;   /**< `period` over that side's base, where 1 is all. */
  double result;
  uint32_t index;      /**< The entry, block or stream in that side's snapshot, or PH_NONE. */
  uint32_t flags;      /**< enum ph_diff_value_flags */
  double exact_result; /**< For a block, the change of its exact average. Otherwise `result`. */
};

/** Pairs the entries of hists that have the same keys, levels, flags, frame key and PH_VIEW_BY_NAME; their
 *  filters may differ. The first side is the baseline. To pair builds or runs, make them with
 *  PH_VIEW_BY_NAME. A diff outlives its sides. */
PH_API int ph_hists__create_diff(const struct ph_hists* const* sides, uint32_t nr_sides,
                                 const struct ph_diff_opts* opts, struct ph_diff** diff);

/** Pairs blocks by object, function and the offset of their end, if they share a start or one of them has
 *  none that is known. A result is the change of the average cycles, and an unpaired block has none. The
 *  order is by the function's period in the baseline, and then by the magnitude of the exact result. */
PH_API int ph_block_hists__create_diff(const struct ph_block_hists* const* sides, uint32_t nr_sides,
                                       struct ph_diff** diff);

/** Pairs streams whose whole paths are the same. A result is the change of the share. Those of the baseline
 *  come first, in its order. A path that is not among a side's hottest has no `index` there, but it has its
 *  true period and share. The sides must have the same frame key. */
PH_API int ph_evsel_streams__create_diff(const struct ph_evsel_streams* const* sides, uint32_t nr_sides,
                                         struct ph_diff** diff);

PH_API void ph_diff__delete(struct ph_diff* diff);
PH_API int ph_diff__info(const struct ph_diff* diff, struct ph_diff_info* info);
PH_API int ph_diff__side(const struct ph_diff* diff, uint32_t side, struct ph_diff_side* unpaired);

/** Entries are numbered in output order, depth first. */
PH_API int ph_diff__entry(const struct ph_diff* diff, uint32_t index, struct ph_hist_entry* entry);
PH_API int ph_diff__value(const struct ph_diff* diff, uint32_t entry, uint32_t side,
                          struct ph_diff_value* value);

/** For a diff of hists with callchains: the entry's trees on `side` and in the baseline, as one tree of
 *  changes. A node is kept if its share, or that of one below it, changed by `min_percent` points, and
 *  siblings descend by the magnitude of the change. The mode must be PH_CALLCHAIN_GRAPH. */
PH_API int ph_diff__create_callchain(const struct ph_diff* diff, uint32_t entry, uint32_t side,
                                     const struct ph_callchain_opts* opts, struct ph_callchain** callchain);

#ifdef __cplusplus
}
#endif

#endif /* PERFHIST_PERFHIST_H */
