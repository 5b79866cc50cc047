"""perfhist.h for ctypes. Do not edit: capi/generate/python_raw.py prints it."""
import ctypes as c
from typing import Any

from . import _native

# A look-up in the extension also searches the library that it links, so the two use one copy.
_library = c.CDLL(_native.__file__)


def _function(name: str, result: Any, *parameters: Any) -> Any:
    function = _library[name]
    function.restype, function.argtypes = result, parameters
    return function


PH_NONE = 4294967295
PH_ERROR_SIZE = 1024
PH_HEAP_NR_MARKS = 16384

# enum ph_error
PH_OK = 0
PH_ERR_INVALID = -1
PH_ERR_NOMEM = -2
PH_ERR_UNSUPPORTED = -3
PH_ERR_IO = -4
PH_ERR_FORMAT = -5
PH_ERR_TRUNCATED = -6
PH_ERR_LIMIT = -7
PH_ERR_OVERFLOW = -8
PH_ERR_NOT_KEPT = -9
PH_ERR_CANCELED = -10
PH_ERR_INTERNAL = -11

# enum ph_mode
PH_MODE_USER = 0
PH_MODE_KERNEL = 1
PH_MODE_HYPERVISOR = 2
PH_MODE_GUEST_KERNEL = 3
PH_MODE_GUEST_USER = 4
PH_MODE_UNKNOWN = 5

# enum ph_thread_state
PH_STATE_RUNNING = 0
PH_STATE_BLOCKED = 1
PH_STATE_PREEMPTED = 2
PH_STATE_UNKNOWN = 3

# enum ph_waker
PH_WAKER_UNKNOWN = 0
PH_WAKER_THREAD = 1
PH_WAKER_TIMER = 2
PH_WAKER_DEVICE = 3
PH_WAKER_INTERRUPT = 4
PH_WAKER_NONE = 5

# enum ph_frame_flags
PH_FRAME_INLINED = 1

# enum ph_branch_flags
PH_BRANCH_MISPREDICTED = 1
PH_BRANCH_PREDICTED = 2
PH_BRANCH_IN_TX = 4
PH_BRANCH_ABORT = 8

# enum ph_sample_flags
PH_SAMPLE_EXACT = 1
PH_SAMPLE_SOME_BRANCHES = 2
PH_SAMPLE_CALL_SITES = 4
PH_SAMPLE_FRAME_IDS = 8

# enum ph_mapping_flags
PH_MAPPING_HAS_DESCRIPTOR = 1

# enum ph_object_cache_flags
PH_OBJECT_CACHE_NO_DEMANGLE = 1
PH_OBJECT_CACHE_GUESS_FUNCTIONS = 2

# enum ph_file_kind
PH_FILE_DEBUG_INFO = 0
PH_FILE_EXECUTABLE = 1
PH_FILE_SOURCE = 2

# enum ph_dimension
PH_DIM_COMM = 1
PH_DIM_THREAD = 2
PH_DIM_CPU = 4
PH_DIM_LABELS = 8
PH_DIM_CALLCHAIN = 16
PH_DIM_TIME = 32
PH_DIM_BRANCHES = 64
PH_DIM_HISTORIES = 128
PH_DIM_BLOCKS = 256
PH_DIM_DISTRIBUTIONS = 512
PH_DIM_TIME_LOG = 1024

# enum ph_evlist_flags
PH_EVLIST_NO_DEMANGLE = 1
PH_EVLIST_DISTRIBUTIONS = 2
PH_EVLIST_TIME_LOG = 8

# enum ph_warning_code
PH_WARNING_OTHER = 0
PH_WARNING_MISSING_FILE = 1
PH_WARNING_WRONG_FILE = 2
PH_WARNING_UNIDENTIFIED_FILE = 3
PH_WARNING_UNUSABLE_FILE = 4
PH_WARNING_LIMIT = 5
PH_WARNING_NO_KERNEL_SYMBOLS = 6
PH_WARNING_MISSING_JIT_FILE = 7
PH_WARNING_WRONG_JIT_FILE = 8
PH_WARNING_AMBIGUOUS_JIT_CODE = 9
PH_WARNING_NO_LINES = 10
PH_WARNING_NO_SOURCE = 11
PH_WARNING_UNMAPPED_SAMPLES = 12
PH_WARNING_LOST_SAMPLES = 13
PH_WARNING_CUT_STACKS = 14
PH_WARNING_JUNK_STACKS = 15
PH_WARNING_DAMAGED_INPUT = 16
PH_WARNING_UNKNOWN_TIME = 17
PH_WARNING_TOO_MANY = 18
PH_WARNING_ESTIMATES = 19

# enum ph_time_range_flags
PH_TIME_RELATIVE = 1

# enum ph_fact_kind
PH_FACT_HEADER = 0
PH_FACT_RECORDS = 1

# enum ph_read_flags
PH_READ_HEADER_ONLY = 1
PH_READ_MEM_MODE = 2
PH_READ_PRELOAD = 4
PH_READ_WALL = 8
PH_READ_WALL_IF_RECORDED = 16

# enum ph_evsel_flags
PH_EVSEL_CALLCHAINS = 1
PH_EVSEL_BRANCHES = 2
PH_EVSEL_CYCLES = 4
PH_EVSEL_UNWOUND = 8
PH_EVSEL_DEFAULT = 16
PH_EVSEL_SPANS = 32
PH_EVSEL_LOGGED = 64
PH_EVSEL_ESTIMATES = 128
PH_EVSEL_LEVEL = 256

# enum ph_heap_flags
PH_HEAP_TIME_LOG = 1

# enum ph_heap_report_flags
PH_HEAP_CLEAR_ALLOCATED = 1
PH_HEAP_CLEAR_PEAK = 2

# enum ph_frame_key
PH_BY_FUNCTION = 0
PH_BY_ADDRESS = 1
PH_BY_SRCLINE = 2

# enum ph_table
PH_TABLE_SAMPLES = 0
PH_TABLE_BRANCHES = 1
PH_TABLE_HISTORIES = 2
PH_TABLE_BLOCKS = 3

# enum ph_filter_kind
PH_FILTER_CPU = 1
PH_FILTER_TIME = 2
PH_FILTER_COMM = 3
PH_FILTER_PID = 4
PH_FILTER_TID = 5
PH_FILTER_LABEL = 6
PH_FILTER_FOCUS = 7
PH_FILTER_IGNORE = 8
PH_FILTER_DSO = 9
PH_FILTER_SYMBOL = 10
PH_FILTER_SYMBOL_PART = 11
PH_FILTER_MODE = 12
PH_FILTER_WINDOW = 13

# enum ph_view_flags
PH_VIEW_HIDE_UNRESOLVED = 1
PH_VIEW_EXCLUDE_OTHER = 2
PH_VIEW_RELATIVE = 4
PH_VIEW_BY_NAME = 8
PH_VIEW_INLINES = 16
PH_VIEW_NO_INLINES = 32
PH_VIEW_EXACT_NAMES = 64
PH_VIEW_WAITS_IN_CALLERS = 128
PH_VIEW_SHOW_ALLOCATORS = 256

# enum ph_write_subject
PH_SUBJECT_ENTRIES = 0
PH_SUBJECT_BLOCKS = 1
PH_SUBJECT_STREAMS = 2
PH_SUBJECT_VERDICT = 3
PH_SUBJECT_LINES = 4
PH_SUBJECT_ASSEMBLY = 5
PH_SUBJECT_TIMELINE = 6
PH_SUBJECT_REQUESTS = 7
PH_SUBJECT_SUMMARY = 8

# enum ph_write_flags
PH_WRITE_CHILDREN = 1
PH_WRITE_NO_CHILDREN = 2
PH_WRITE_HIERARCHY = 4
PH_WRITE_NR_SAMPLES = 8
PH_WRITE_PERIODS = 16
PH_WRITE_CPU_UTILIZATION = 32
PH_WRITE_FORMULA = 64
PH_WRITE_MEM_MODE = 128
PH_WRITE_NO_BRANCHES = 256
PH_WRITE_GROUP = 512
PH_WRITE_NO_GROUP = 1024
PH_WRITE_QUIET = 2048
PH_WRITE_NO_PREAMBLE = 4096
PH_WRITE_TRUNCATED = 8192
PH_WRITE_ADDRESSES = 16384
PH_WRITE_SEQUENTIAL = 65536
PH_WRITE_LAST_RUNS = 131072
PH_WRITE_TIMES = 262144
PH_WRITE_SHORT_NAMES = 524288

# enum ph_write_side_flags
PH_SIDE_NEW = 1
PH_SIDE_TRUNCATED = 2
PH_SIDE_WAITS = 4

# enum ph_verdict
PH_VERDICT_TOO_LITTLE_EVIDENCE = 0
PH_VERDICT_NO_REGRESSION = 1
PH_VERDICT_REGRESSION = 2

# enum ph_key_type
PH_KEY_TEXT = 0
PH_KEY_NUMBER = 1
PH_KEY_THREAD = 2
PH_KEY_TIME = 3
PH_KEY_SYMBOL = 4
PH_KEY_OFFSET = 5
PH_KEY_PER_SAMPLE = 6
PH_KEY_SIZE = 7

# enum ph_row_flags
PH_ROW_SELF = 1

# enum ph_hists_flags
PH_HISTS_CHILDREN = 1
PH_HISTS_CALLCHAINS = 2
PH_HISTS_CALLEE = 4
PH_HISTS_HIERARCHY = 8
PH_HISTS_TIMES = 16
PH_HISTS_FRAME_NUMBERS = 32

# enum ph_hist_key_flags
PH_HIST_KEY_UNKNOWN = 1
PH_HIST_KEY_INLINED = 2

# enum ph_callchain_mode
PH_CALLCHAIN_GRAPH = 0
PH_CALLCHAIN_FRACTAL = 1
PH_CALLCHAIN_FLAT = 2

# enum ph_callchain_node_flags
PH_NODE_CUT = 1

# enum ph_branch_stats_flags
PH_STATS_SOURCE = 1
PH_STATS_TARGET = 2
PH_STATS_FORWARD = 4
PH_STATS_BACKWARD = 8
PH_STATS_CROSS_4K = 16
PH_STATS_CROSS_2M = 32

# enum ph_block_flags
PH_BLOCK_HAS_START = 1

# enum ph_annotation_flags
PH_ANNOTATION_NO_SOURCE = 1
PH_ANNOTATION_NO_ASSEMBLY = 2
PH_ANNOTATION_INLINED_LINES = 4
PH_ANNOTATION_INTEL = 8
PH_ANNOTATION_QUIET = 16

# enum ph_annotated_line_flags
PH_LINE_IN_FUNCTION = 1
PH_LINE_SOURCE_NEWER = 2
PH_LINE_SOURCE_DIFFERS = 4
PH_LINE_HAS_TEXT = 8

# enum ph_annotated_instruction_flags
PH_INSTRUCTION_CALL = 1
PH_INSTRUCTION_JUMP = 2
PH_INSTRUCTION_HAS_TARGET = 4

# enum ph_spike_flags
PH_SPIKE_AT_EDGE = 1
PH_SPIKE_SEVERAL_THREADS = 2

# enum ph_requests_flags
PH_REQUESTS_WAITS = 1
PH_REQUESTS_ESTIMATES = 2

# enum ph_diff_compute
PH_DIFF_DELTA_ABS = 0
PH_DIFF_DELTA = 1
PH_DIFF_RATIO = 2
PH_DIFF_WDIFF = 3
PH_DIFF_SHARE = 4

# enum ph_diff_flags
PH_DIFF_FLAG_BASELINE_ONLY = 1

# enum ph_diff_value_flags
PH_DIFF_VALUE_HAS_RESULT = 1


class ph_frame(c.Structure):
    pass


class ph_label(c.Structure):
    pass


class ph_context(c.Structure):
    pass


class ph_branch(c.Structure):
    pass


class ph_sample(c.Structure):
    pass


class ph_mapping(c.Structure):
    pass


class ph_file_request(c.Structure):
    pass


class ph_object_cache_opts(c.Structure):
    pass


class ph_object(c.Structure):
    pass


class ph_evlist_opts(c.Structure):
    pass


class ph_evlist_info(c.Structure):
    pass


class ph_warning(c.Structure):
    pass


class ph_evsel_opts(c.Structure):
    pass


class ph_time_range(c.Structure):
    pass


class ph_fact(c.Structure):
    pass


class ph_read_opts(c.Structure):
    pass


class ph_evsel_info(c.Structure):
    pass


class ph_ring_opts(c.Structure):
    pass


class ph_heap_opts(c.Structure):
    pass


class ph_allocation(c.Structure):
    pass


class ph_user_stack(c.Structure):
    pass


class ph_dso_alias(c.Structure):
    pass


class ph_filter(c.Structure):
    pass


class ph_view_opts(c.Structure):
    pass


class ph_write_side(c.Structure):
    pass


class ph_write_opts(c.Structure):
    pass


class ph_sort_key(c.Structure):
    pass


class ph_bucket(c.Structure):
    pass


class ph_timed_sample(c.Structure):
    pass


class ph_row(c.Structure):
    pass


class ph_hist_entry_ops(c.Structure):
    pass


class ph_hists_opts(c.Structure):
    pass


class ph_hists_info(c.Structure):
    pass


class ph_hist_entry(c.Structure):
    pass


class ph_hist_value(c.Structure):
    pass


class ph_hist_key(c.Structure):
    pass


class ph_callchain_opts(c.Structure):
    pass


class ph_callchain_node(c.Structure):
    pass


class ph_branch_stats(c.Structure):
    pass


class ph_evsel_streams_info(c.Structure):
    pass


class ph_stream(c.Structure):
    pass


class ph_block_hists_info(c.Structure):
    pass


class ph_block(c.Structure):
    pass


class ph_annotation_opts(c.Structure):
    pass


class ph_annotation_info(c.Structure):
    pass


class ph_annotated_function(c.Structure):
    pass


class ph_annotated_line(c.Structure):
    pass


class ph_annotated_instruction(c.Structure):
    pass


class ph_timeline_opts(c.Structure):
    pass


class ph_timeline_info(c.Structure):
    pass


class ph_growth(c.Structure):
    pass


class ph_timeline_thread(c.Structure):
    pass


class ph_spike(c.Structure):
    pass


class ph_spike_thread(c.Structure):
    pass


class ph_critical_path_opts(c.Structure):
    pass


class ph_span(c.Structure):
    pass


class ph_requests_opts(c.Structure):
    pass


class ph_requests_info(c.Structure):
    pass


class ph_request_group(c.Structure):
    pass


class ph_cause(c.Structure):
    pass


class ph_diff_opts(c.Structure):
    pass


class ph_diff_info(c.Structure):
    pass


class ph_diff_side(c.Structure):
    pass


class ph_diff_value(c.Structure):
    pass


ph_frame._fields_ = [
    ("sz", c.c_size_t),
    ("function", c.c_char_p),
    ("file", c.c_char_p),
    ("dso", c.c_char_p),
    ("address", c.c_uint64),
    ("symbol_offset", c.c_uint64),
    ("line", c.c_uint32),
    ("mode", c.c_uint32),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
    ("path", c.c_char_p),
    ("function_size", c.c_size_t),
    ("file_size", c.c_size_t),
    ("dso_size", c.c_size_t),
]

ph_label._fields_ = [
    ("sz", c.c_size_t),
    ("key", c.c_char_p),
    ("text", c.c_char_p),
    ("number", c.c_int64),
    ("key_size", c.c_size_t),
    ("text_size", c.c_size_t),
]

ph_context._fields_ = [
    ("sz", c.c_size_t),
    ("comm", c.c_char_p),
    ("pid", c.c_int32),
    ("tid", c.c_int32),
    ("cpu", c.c_int32),
    ("mode", c.c_uint32),
    ("labels", c.POINTER(ph_label)),
    ("nr_labels", c.c_size_t),
    ("label_stride", c.c_size_t),
    ("comm_size", c.c_size_t),
]

ph_branch._fields_ = [
    ("sz", c.c_size_t),
    ("from", c.c_uint64),
    ("to", c.c_uint64),
    ("cycles", c.c_uint32),
    ("flags", c.c_uint32),
    ("type", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_sample._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("time", c.c_uint64),
    ("addresses", c.POINTER(c.c_uint64)),
    ("frames", c.POINTER(ph_frame)),
    ("depth", c.c_size_t),
    ("frame_stride", c.c_size_t),
    ("context", c.POINTER(ph_context)),
    ("branches", c.POINTER(ph_branch)),
    ("nr_branches", c.c_size_t),
    ("branch_stride", c.c_size_t),
    ("stack_id", c.c_uint64),
    ("context_id", c.c_uint64),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_mapping._fields_ = [
    ("sz", c.c_size_t),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("file_offset", c.c_uint64),
    ("path", c.c_char_p),
    ("build_id", c.c_char_p),
    ("pid", c.c_int32),
    ("mode", c.c_uint32),
    ("device", c.c_uint64),
    ("inode", c.c_uint64),
    ("descriptor", c.c_int32),
    ("flags", c.c_uint32),
    ("generation", c.c_uint64),
    ("time", c.c_uint64),
]

ph_file_request._fields_ = [
    ("sz", c.c_size_t),
    ("build_id", c.c_char_p),
    ("path", c.c_char_p),
    ("kind", c.c_uint32),
    ("descriptor", c.c_int32),
]

ph_object_cache_opts._fields_ = [
    ("sz", c.c_size_t),
    ("symfs", c.c_char_p),
    ("kallsyms", c.c_char_p),
    ("vmlinux", c.c_char_p),
    ("max_symbol_bytes", c.c_uint64),
    ("max_descriptors", c.c_uint32),
    ("flags", c.c_uint32),
    ("buildid_dir", c.c_char_p),
    ("ctx", c.c_void_p),
    ("fetch", c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(ph_file_request))),
]

ph_object._fields_ = [
    ("sz", c.c_size_t),
    ("build_id", c.c_char_p),
    ("pid", c.c_int32),
    ("reserved", c.c_uint32),
]

ph_evlist_opts._fields_ = [
    ("sz", c.c_size_t),
    ("drop", c.c_uint32),
    ("flags", c.c_uint32),
    ("time_quantum", c.c_uint64),
    ("symfs", c.c_char_p),
    ("kallsyms", c.c_char_p),
    ("vmlinux", c.c_char_p),
    ("max_bytes", c.c_uint64),
    ("ctx", c.c_void_p),
    ("resolve", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_frame))),
    ("max_threads", c.c_uint32),
    ("reserved", c.c_uint32),
    ("resolve_in", c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(ph_object), c.c_uint32, c.POINTER(ph_frame))),
    ("cache", c.c_void_p),
    ("time_log_duration", c.c_uint64),
    ("slowest_requests", c.c_uint64),
]

ph_evlist_info._fields_ = [
    ("sz", c.c_size_t),
    ("bytes", c.c_uint64),
    ("lost_samples", c.c_uint64),
    ("overflowed_samples", c.c_uint64),
    ("nr_evsels", c.c_uint32),
    ("nr_warnings", c.c_uint32),
    ("symbol_bytes", c.c_uint64),
    ("nr_descriptors", c.c_uint32),
    ("reserved", c.c_uint32),
    ("logged_from", c.c_uint64),
]

ph_warning._fields_ = [
    ("sz", c.c_size_t),
    ("text", c.c_char_p),
    ("path", c.c_char_p),
    ("build_id", c.c_char_p),
    ("count", c.c_uint64),
    ("total", c.c_uint64),
    ("code", c.c_uint32),
    ("pid", c.c_int32),
]

ph_evsel_opts._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("unit", c.c_char_p),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_time_range._fields_ = [
    ("sz", c.c_size_t),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_fact._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("text", c.c_char_p),
    ("count", c.c_uint64),
    ("kind", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_read_opts._fields_ = [
    ("sz", c.c_size_t),
    ("times", c.POINTER(ph_time_range)),
    ("nr_times", c.c_size_t),
    ("time_stride", c.c_size_t),
    ("ctx", c.c_void_p),
    ("progress", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_uint64, c.c_uint64)),
    ("describe", c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(ph_fact))),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
    ("events", c.POINTER(c.c_char_p)),
    ("fields", c.POINTER(c.c_char_p)),
    ("weight", c.c_char_p),
]

ph_evsel_info._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("unit", c.c_char_p),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("nr_rows", c.c_uint64),
    ("flags", c.c_uint32),
    ("scale", c.c_uint32),
    ("group", c.c_char_p),
    ("group_leader", c.c_uint32),
    ("reserved", c.c_uint32),
    ("nr_added", c.c_uint64),
]

ph_ring_opts._fields_ = [
    ("sz", c.c_size_t),
    ("bytes", c.c_uint64),
]

ph_heap_opts._fields_ = [
    ("sz", c.c_size_t),
    ("interval", c.c_uint64),
    ("seed", c.c_uint64),
    ("max_bytes", c.c_uint64),
    ("cache", c.c_void_p),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
    ("marks", c.POINTER(c.c_uint8)),
]

ph_allocation._fields_ = [
    ("sz", c.c_size_t),
    ("address", c.c_uint64),
    ("size", c.c_uint64),
    ("weight", c.c_uint64),
    ("sample", c.POINTER(ph_sample)),
]

ph_user_stack._fields_ = [
    ("sz", c.c_size_t),
    ("register_mask", c.c_uint64),
    ("registers", c.POINTER(c.c_uint64)),
    ("bytes", c.c_void_p),
    ("size", c.c_size_t),
    ("elf_machine", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_dso_alias._fields_ = [
    ("sz", c.c_size_t),
    ("from", c.c_char_p),
    ("to", c.c_char_p),
]

ph_filter._fields_ = [
    ("sz", c.c_size_t),
    ("text", c.c_char_p),
    ("key", c.c_char_p),
    ("min", c.c_int64),
    ("max", c.c_int64),
    ("kind", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_view_opts._fields_ = [
    ("sz", c.c_size_t),
    ("flags", c.c_uint32),
    ("frame_key", c.c_uint32),
    ("max_stack", c.c_uint32),
    ("table", c.c_uint32),
    ("parent", c.c_char_p),
    ("ignore_callees", c.c_char_p),
    ("filters", c.POINTER(ph_filter)),
    ("nr_filters", c.c_size_t),
    ("filter_stride", c.c_size_t),
    ("aliases", c.POINTER(ph_dso_alias)),
    ("nr_aliases", c.c_size_t),
    ("alias_stride", c.c_size_t),
    ("hide", c.c_char_p),
]

ph_write_side._fields_ = [
    ("sz", c.c_size_t),
    ("evlist", c.c_void_p),
    ("name", c.c_char_p),
    ("event", c.c_char_p),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
    ("elapsed_ns", c.c_uint64),
    ("cpu_ns", c.c_uint64),
    ("peak_bytes", c.c_uint64),
    ("view", c.POINTER(ph_view_opts)),
]

ph_write_opts._fields_ = [
    ("sz", c.c_size_t),
    ("format", c.c_char_p),
    ("event", c.c_char_p),
    ("view", c.POINTER(ph_view_opts)),
    ("flags", c.c_uint32),
    ("subject", c.c_uint32),
    ("name", c.c_char_p),
    ("sort", c.c_char_p),
    ("fields", c.c_char_p),
    ("call_graph", c.c_char_p),
    ("separator", c.c_char_p),
    ("percent_limit", c.c_double),
    ("max_entries", c.c_int64),
    ("group_order", c.c_uint32),
    ("reserved", c.c_uint32),
    ("diff", c.POINTER(ph_diff_opts)),
    ("others", c.POINTER(ph_write_side)),
    ("nr_others", c.c_size_t),
    ("other_stride", c.c_size_t),
    ("min_effect", c.c_double),
    ("alpha", c.c_double),
    ("rule_out", c.c_double),
    ("verdict", c.POINTER(c.c_uint32)),
    ("warn", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_char_p)),
    ("time", c.c_int64),
    ("duration", c.c_int64),
    ("period", c.c_int64),
    ("period_type", c.c_char_p),
    ("period_unit", c.c_char_p),
    ("program", c.c_char_p),
    ("annotation", c.POINTER(ph_annotation_opts)),
    ("baseline_annotation", c.POINTER(ph_annotation_opts)),
    ("timeline", c.POINTER(ph_timeline_opts)),
    ("service", c.c_char_p),
    ("requests", c.POINTER(ph_requests_opts)),
    ("side_view", c.POINTER(ph_view_opts)),
    ("max_bytes", c.c_uint64),
]

ph_sort_key._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("header", c.c_char_p),
    ("type", c.c_uint32),
    ("needs", c.c_uint32),
    ("level", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_bucket._fields_ = [
    ("sz", c.c_size_t),
    ("min", c.c_int64),
    ("max", c.c_int64),
    ("count", c.c_double),
]

ph_timed_sample._fields_ = [
    ("sz", c.c_size_t),
    ("time", c.c_uint64),
    ("count", c.c_int64),
    ("period", c.c_int64),
]

ph_row._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("time", c.c_uint64),
    ("context", c.POINTER(ph_context)),
    ("frames", c.POINTER(ph_frame)),
    ("depth", c.c_size_t),
    ("frame_stride", c.c_size_t),
    ("flags", c.c_uint32),
    ("scale", c.c_uint32),
    ("exact_count", c.c_double),
    ("exact_period", c.c_double),
    ("buckets", c.POINTER(ph_bucket)),
    ("nr_buckets", c.c_size_t),
    ("bucket_stride", c.c_size_t),
    ("samples", c.POINTER(ph_timed_sample)),
    ("nr_samples", c.c_size_t),
    ("sample_stride", c.c_size_t),
    ("frame_numbers", c.POINTER(c.c_uint32)),
    ("nr_frame_numbers", c.c_size_t),
]

ph_hist_entry_ops._fields_ = [
    ("sz", c.c_size_t),
    ("size", c.c_size_t),
    ("align", c.c_size_t),
    ("ctx", c.c_void_p),
    ("init", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p)),
    ("add_row", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.POINTER(ph_row))),
    ("destroy", c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)),
    ("comes_before", c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.c_void_p)),
    ("reserved", c.c_uint64),
]

ph_hists_opts._fields_ = [
    ("sz", c.c_size_t),
    ("sort", c.c_char_p),
    ("order", c.c_char_p),
    ("view", c.POINTER(ph_view_opts)),
    ("ops", c.POINTER(ph_hist_entry_ops)),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_hists_info._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("visible_count", c.c_int64),
    ("visible_period", c.c_int64),
    ("base", c.c_int64),
    ("unresolved_period", c.c_int64),
    ("nr_entries", c.c_uint32),
    ("nr_keys", c.c_uint32),
    ("nr_levels", c.c_uint32),
    ("scale", c.c_uint32),
    ("unmapped_count", c.c_int64),
    ("unmapped_period", c.c_int64),
]

ph_hist_entry._fields_ = [
    ("sz", c.c_size_t),
    ("parent", c.c_uint32),
    ("level", c.c_uint32),
    ("nr_children", c.c_uint32),
    ("nr_descendants", c.c_uint32),
]

ph_hist_value._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("children_count", c.c_int64),
    ("children_period", c.c_int64),
    ("period_sys", c.c_int64),
    ("period_us", c.c_int64),
    ("period_guest_sys", c.c_int64),
    ("period_guest_us", c.c_int64),
    ("faded_count", c.c_int64),
    ("faded_period", c.c_int64),
    ("min", c.c_int64),
    ("max", c.c_int64),
    ("p50", c.c_int64),
    ("p99", c.c_int64),
]

ph_hist_key._fields_ = [
    ("sz", c.c_size_t),
    ("text", c.c_char_p),
    ("number", c.c_int64),
    ("mode", c.c_uint32),
    ("flags", c.c_uint32),
    ("path", c.c_char_p),
]

ph_callchain_opts._fields_ = [
    ("sz", c.c_size_t),
    ("min_percent", c.c_double),
    ("mode", c.c_uint32),
    ("limit", c.c_uint32),
    ("max_depth", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_callchain_node._fields_ = [
    ("sz", c.c_size_t),
    ("hit", c.c_int64),
    ("children_hit", c.c_int64),
    ("hit_count", c.c_int64),
    ("children_hit_count", c.c_int64),
    ("base", c.c_int64),
    ("parent", c.c_uint32),
    ("depth", c.c_uint32),
    ("nr_children", c.c_uint32),
    ("nr_frames", c.c_uint32),
    ("baseline_total", c.c_int64),
    ("baseline_base", c.c_int64),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_branch_stats._fields_ = [
    ("sz", c.c_size_t),
    ("cycles", c.c_double),
    ("iterations", c.c_double),
    ("iteration_cycles", c.c_double),
    ("predicted", c.c_double),
    ("aborted", c.c_double),
    ("types", c.c_uint32),
    ("flags", c.c_uint32),
]

ph_evsel_streams_info._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("unit", c.c_char_p),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("base", c.c_int64),
    ("nr_paths", c.c_uint64),
    ("visible_count", c.c_int64),
    ("visible_period", c.c_int64),
    ("scale", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_stream._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("share", c.c_double),
    ("cycles", c.c_uint64),
    ("nr_frames", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_block_hists_info._fields_ = [
    ("sz", c.c_size_t),
    ("cycles", c.c_int64),
    ("average_cycles", c.c_int64),
    ("nr_blocks", c.c_uint32),
    ("scale", c.c_uint32),
]

ph_block._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("cycles", c.c_int64),
    ("average_cycles", c.c_int64),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
    ("exact_average_cycles", c.c_double),
]

ph_annotation_opts._fields_ = [
    ("sz", c.c_size_t),
    ("function", c.c_char_p),
    ("view", c.POINTER(ph_view_opts)),
    ("prefix_maps", c.POINTER(c.c_char_p)),
    ("source_dirs", c.POINTER(c.c_char_p)),
    ("open_source", c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(ph_file_request))),
    ("ctx", c.c_void_p),
    ("max_functions", c.c_uint32),
    ("flags", c.c_uint32),
]

ph_annotation_info._fields_ = [
    ("sz", c.c_size_t),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("base", c.c_int64),
    ("unresolved_period", c.c_int64),
    ("nr_functions", c.c_uint32),
    ("scale", c.c_uint32),
]

ph_annotated_function._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("dso", c.c_char_p),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("calls_count", c.c_int64),
    ("calls_period", c.c_int64),
    ("nr_lines", c.c_uint32),
    ("nr_instructions", c.c_uint32),
    ("entry_line", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_annotated_line._fields_ = [
    ("sz", c.c_size_t),
    ("file", c.c_char_p),
    ("text", c.c_char_p),
    ("source", c.c_char_p),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("calls_count", c.c_int64),
    ("calls_period", c.c_int64),
    ("inlined_count", c.c_int64),
    ("inlined_period", c.c_int64),
    ("line", c.c_uint32),
    ("flags", c.c_uint32),
]

ph_annotated_instruction._fields_ = [
    ("sz", c.c_size_t),
    ("text", c.c_char_p),
    ("offset", c.c_uint64),
    ("target", c.c_uint64),
    ("count", c.c_int64),
    ("period", c.c_int64),
    ("calls_count", c.c_int64),
    ("calls_period", c.c_int64),
    ("block_count", c.c_int64),
    ("block_cycles", c.c_int64),
    ("size", c.c_uint32),
    ("line_index", c.c_uint32),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_timeline_opts._fields_ = [
    ("sz", c.c_size_t),
    ("view", c.POINTER(ph_view_opts)),
    ("nr_slices", c.c_uint32),
    ("max_listed", c.c_uint32),
    ("max_threads", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_timeline_info._fields_ = [
    ("sz", c.c_size_t),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("slice_length", c.c_uint64),
    ("nr_slices", c.c_uint32),
    ("nr_threads", c.c_uint32),
    ("nr_growths", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_growth._fields_ = [
    ("sz", c.c_size_t),
    ("first_level", c.c_int64),
    ("last_level", c.c_int64),
    ("last_rise", c.c_uint64),
    ("nr_frames", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_timeline_thread._fields_ = [
    ("sz", c.c_size_t),
    ("comm", c.c_char_p),
    ("running", c.POINTER(c.c_int64)),
    ("blocked", c.POINTER(c.c_int64)),
    ("preempted", c.POINTER(c.c_int64)),
    ("unknown", c.POINTER(c.c_int64)),
    ("pid", c.c_int32),
    ("tid", c.c_int32),
    ("nr_threads", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_spike._fields_ = [
    ("sz", c.c_size_t),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("comm", c.c_char_p),
    ("period", c.c_int64),
    ("usual_period", c.c_int64),
    ("pid", c.c_int32),
    ("tid", c.c_int32),
    ("state", c.c_uint32),
    ("flags", c.c_uint32),
    ("nr_frames", c.c_uint32),
    ("cause", c.c_uint32),
    ("periods", c.POINTER(c.c_int64)),
    ("nr_threads", c.c_uint32),
    ("nr_wakers", c.c_uint32),
    ("ending", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_spike_thread._fields_ = [
    ("sz", c.c_size_t),
    ("comm", c.c_char_p),
    ("period", c.c_int64),
    ("pid", c.c_int32),
    ("tid", c.c_int32),
    ("state", c.c_uint32),
    ("nr_frames", c.c_uint32),
    ("cause", c.c_uint32),
    ("is_guess", c.c_uint32),
]

ph_critical_path_opts._fields_ = [
    ("sz", c.c_size_t),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("tid", c.c_int32),
    ("reserved", c.c_uint32),
]

ph_span._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("start", c.c_uint64),
    ("end", c.c_uint64),
    ("request", c.c_uint64),
    ("tid", c.c_int32),
    ("reserved", c.c_uint32),
    ("labels", c.POINTER(ph_label)),
    ("nr_labels", c.c_size_t),
    ("label_stride", c.c_size_t),
    ("name_size", c.c_size_t),
]

ph_requests_opts._fields_ = [
    ("sz", c.c_size_t),
    ("view", c.POINTER(ph_view_opts)),
    ("event", c.c_char_p),
    ("name", c.c_char_p),
    ("slow_above", c.c_uint64),
]

ph_requests_info._fields_ = [
    ("sz", c.c_size_t),
    ("nr_outside", c.c_uint64),
    ("nr_groups", c.c_uint32),
    ("flags", c.c_uint32),
]

ph_request_group._fields_ = [
    ("sz", c.c_size_t),
    ("name", c.c_char_p),
    ("count", c.c_uint64),
    ("median", c.c_uint64),
    ("p99", c.c_uint64),
    ("worst", c.c_uint64),
    ("nr_slow", c.c_uint64),
    ("nr_usual", c.c_uint64),
    ("usual_mean", c.c_int64),
    ("difference", c.c_int64),
    ("remainder", c.c_int64),
    ("preempted", c.c_int64),
    ("between_spans", c.c_int64),
    ("unsampled", c.c_int64),
    ("nr_causes", c.c_uint32),
    ("nr_listed", c.c_uint32),
    ("is_inner", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_cause._fields_ = [
    ("sz", c.c_size_t),
    ("function", c.c_char_p),
    ("period", c.c_int64),
    ("usual_period", c.c_int64),
    ("nr_requests", c.c_uint64),
    ("state", c.c_uint32),
    ("nr_frames", c.c_uint32),
    ("frame", c.c_uint32),
    ("ending", c.c_uint32),
    ("waker_function", c.c_char_p),
    ("waker_period", c.c_int64),
    ("waker_tid", c.c_int32),
    ("waker_state", c.c_uint32),
    ("nr_waker_frames", c.c_uint32),
    ("is_waker_a_guess", c.c_uint32),
]

ph_diff_opts._fields_ = [
    ("sz", c.c_size_t),
    ("baseline_weight", c.c_int64),
    ("weight", c.c_int64),
    ("compute", c.c_uint32),
    ("order", c.c_uint32),
    ("flags", c.c_uint32),
    ("reserved", c.c_uint32),
]

ph_diff_info._fields_ = [
    ("sz", c.c_size_t),
    ("nr_entries", c.c_uint32),
    ("nr_sides", c.c_uint32),
]

ph_diff_side._fields_ = [
    ("sz", c.c_size_t),
    ("only_in_baseline", c.c_double),
    ("only_here", c.c_double),
]

ph_diff_value._fields_ = [
    ("sz", c.c_size_t),
    ("period", c.c_int64),
    ("share", c.c_double),
    ("result", c.c_double),
    ("index", c.c_uint32),
    ("flags", c.c_uint32),
    ("exact_result", c.c_double),
]

ph_strerror = _function("ph_strerror", c.c_char_p, c.c_int)
ph_last_error = _function("ph_last_error", c.c_char_p)
ph_evlist__last_error = _function("ph_evlist__last_error", c.c_int, c.c_void_p, c.c_char_p, c.c_size_t)
ph_runs__last_error = _function("ph_runs__last_error", c.c_int, c.c_void_p, c.c_char_p, c.c_size_t)
ph_version = _function("ph_version", c.c_char_p)
ph_object_cache__new = _function(
        "ph_object_cache__new", c.c_int, c.POINTER(ph_object_cache_opts), c.POINTER(c.c_void_p))
ph_object_cache__delete = _function("ph_object_cache__delete", None, c.c_void_p)
ph_evlist__new = _function("ph_evlist__new", c.c_int, c.POINTER(ph_evlist_opts), c.POINTER(c.c_void_p))
ph_evlist__delete = _function("ph_evlist__delete", None, c.c_void_p)
ph_evlist__info = _function("ph_evlist__info", c.c_int, c.c_void_p, c.POINTER(ph_evlist_info))
ph_evlist__warning = _function("ph_evlist__warning", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(c.c_char_p))
ph_evlist__warning_info = _function("ph_evlist__warning_info", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_warning))
ph_evlist__add_evsel = _function(
        "ph_evlist__add_evsel", c.c_int, c.c_void_p, c.POINTER(ph_evsel_opts), c.POINTER(c.c_void_p))
ph_evlist__evsel = _function("ph_evlist__evsel", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(c.c_void_p))
ph_evlist__add_mapping = _function("ph_evlist__add_mapping", c.c_int, c.c_void_p, c.POINTER(ph_mapping))
ph_evlist__read_mappings = _function("ph_evlist__read_mappings", c.c_int, c.c_void_p, c.c_int32)
ph_evlist__remove_mappings = _function("ph_evlist__remove_mappings", c.c_int, c.c_void_p, c.c_int32)
ph_evlist__read = _function("ph_evlist__read", c.c_int, c.c_void_p, c.c_char_p, c.POINTER(ph_read_opts))
ph_evlist__read_bytes = _function(
        "ph_evlist__read_bytes", c.c_int, c.c_void_p, c.c_void_p, c.c_size_t, c.POINTER(ph_read_opts))
ph_evlist__add_to_evsels = _function(
        "ph_evlist__add_to_evsels", c.c_int, c.c_void_p, c.POINTER(ph_sample), c.POINTER(c.c_int64), c.c_size_t)
ph_evlist__add_lost_samples = _function("ph_evlist__add_lost_samples", c.c_int, c.c_void_p, c.c_uint64)
ph_evlist__intern_stack = _function(
        "ph_evlist__intern_stack", c.c_int, c.c_void_p, c.POINTER(ph_sample), c.POINTER(c.c_uint64))
ph_evlist__intern_context = _function(
        "ph_evlist__intern_context", c.c_int, c.c_void_p, c.POINTER(ph_context), c.POINTER(c.c_uint64))
ph_evlist__intern_frame = _function(
        "ph_evlist__intern_frame", c.c_int, c.c_void_p, c.POINTER(ph_frame), c.POINTER(c.c_uint64))
ph_evlist__release = _function("ph_evlist__release", c.c_int, c.c_void_p, c.c_uint64)
ph_evlist__decay = _function("ph_evlist__decay", c.c_int, c.c_void_p)
ph_evlist__reset = _function("ph_evlist__reset", c.c_int, c.c_void_p)
ph_evlist__merge = _function("ph_evlist__merge", c.c_int, c.c_void_p, c.c_void_p)
ph_reader__new = _function("ph_reader__new", c.c_int, c.c_void_p, c.POINTER(ph_read_opts), c.POINTER(c.c_void_p))
ph_reader__delete = _function("ph_reader__delete", None, c.c_void_p)
ph_reader__feed = _function("ph_reader__feed", c.c_int, c.c_void_p, c.c_void_p, c.c_size_t)
ph_reader__finish = _function("ph_reader__finish", c.c_int, c.c_void_p)
ph_replay__new = _function(
        "ph_replay__new", c.c_int, c.c_void_p, c.c_char_p, c.c_uint64, c.POINTER(ph_read_opts), c.POINTER(c.c_void_p))
ph_replay__delete = _function("ph_replay__delete", None, c.c_void_p)
ph_replay__next = _function("ph_replay__next", c.c_int, c.c_void_p, c.POINTER(c.c_uint64))
ph_evsel__info = _function("ph_evsel__info", c.c_int, c.c_void_p, c.POINTER(ph_evsel_info))
ph_evsel__add_samples = _function(
        "ph_evsel__add_samples", c.c_int, c.c_void_p, c.POINTER(ph_sample), c.c_size_t, c.c_size_t)
ph_ring__new = _function("ph_ring__new", c.c_int, c.POINTER(ph_ring_opts), c.POINTER(c.c_void_p))
ph_ring__delete = _function("ph_ring__delete", None, c.c_void_p)
ph_ring__push = _function("ph_ring__push", c.c_int, c.c_void_p, c.POINTER(ph_sample))
ph_ring__drain = _function("ph_ring__drain", c.c_int, c.c_void_p, c.c_void_p)
ph_heap__new = _function("ph_heap__new", c.c_int, c.POINTER(ph_heap_opts), c.POINTER(c.c_void_p))
ph_heap__delete = _function("ph_heap__delete", None, c.c_void_p)
ph_heap__read_mappings = _function("ph_heap__read_mappings", c.c_int, c.c_void_p, c.c_int32)
ph_heap__add_mapping = _function("ph_heap__add_mapping", c.c_int, c.c_void_p, c.POINTER(ph_mapping))
ph_heap__should_sample = _function("ph_heap__should_sample", c.c_int, c.c_void_p, c.POINTER(c.c_uint64), c.c_uint64)
ph_heap__add = _function("ph_heap__add", c.c_int, c.c_void_p, c.POINTER(ph_allocation))
ph_heap__remove = _function("ph_heap__remove", None, c.c_void_p, c.c_uint64, c.c_uint64)
ph_heap__remove_range = _function("ph_heap__remove_range", None, c.c_void_p, c.c_uint64, c.c_uint64, c.c_uint64)
ph_heap__move = _function("ph_heap__move", c.c_int, c.c_void_p, c.c_uint64, c.c_uint64)
ph_heap__report = _function("ph_heap__report", c.c_int, c.c_void_p, c.c_void_p, c.c_uint32)
ph_sample__unwind = _function(
        "ph_sample__unwind", c.c_int, c.POINTER(ph_sample), c.c_void_p, c.POINTER(c.c_uint64), c.c_size_t)
ph_evlist__unwind = _function(
        "ph_evlist__unwind", c.c_int, c.c_void_p, c.POINTER(ph_sample), c.POINTER(ph_user_stack), c.POINTER(c.c_uint64),
        c.c_size_t)
ph_evlist__frame_at = _function(
        "ph_evlist__frame_at", c.c_int, c.c_void_p, c.POINTER(ph_context), c.c_uint64, c.c_uint32, c.POINTER(ph_frame))
ph_evlist__write = _function(
        "ph_evlist__write", c.c_int, c.c_void_p, c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.c_size_t), c.c_void_p,
        c.POINTER(ph_write_opts))
ph_runs__new = _function("ph_runs__new", c.c_int, c.POINTER(ph_write_opts), c.POINTER(c.c_void_p))
ph_runs__delete = _function("ph_runs__delete", None, c.c_void_p)
ph_runs__add = _function("ph_runs__add", c.c_int, c.c_void_p, c.POINTER(ph_write_side))
ph_runs__write = _function(
        "ph_runs__write", c.c_int, c.c_void_p, c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.c_size_t), c.c_void_p,
        c.POINTER(ph_write_opts))
ph_sort_key__find = _function("ph_sort_key__find", c.c_int, c.c_char_p, c.POINTER(ph_sort_key))
ph_evsel__create_hists = _function(
        "ph_evsel__create_hists", c.c_int, c.c_void_p, c.POINTER(ph_hists_opts), c.POINTER(c.c_void_p))
ph_hists__delete = _function("ph_hists__delete", None, c.c_void_p)
ph_hists__info = _function("ph_hists__info", c.c_int, c.c_void_p, c.POINTER(ph_hists_info))
ph_hists__sort_key = _function("ph_hists__sort_key", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_sort_key))
ph_hists__entry = _function("ph_hists__entry", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_hist_entry))
ph_hists__value = _function("ph_hists__value", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_hist_value))
ph_hists__key = _function("ph_hists__key", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_hist_key))
ph_hists__rows = _function(
        "ph_hists__rows", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_hist_value), c.c_size_t,
        c.POINTER(ph_hist_key), c.c_size_t)
ph_hists__ext = _function("ph_hists__ext", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(c.c_void_p))
ph_hists__create_callchain = _function(
        "ph_hists__create_callchain", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_callchain_opts),
        c.POINTER(c.c_void_p))
ph_callchain__delete = _function("ph_callchain__delete", None, c.c_void_p)
ph_callchain__nr_nodes = _function("ph_callchain__nr_nodes", c.c_uint32, c.c_void_p)
ph_callchain__node = _function("ph_callchain__node", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_callchain_node))
ph_callchain__frame = _function("ph_callchain__frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_callchain__branch = _function(
        "ph_callchain__branch", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_branch_stats))
ph_evlist__create_streams = _function(
        "ph_evlist__create_streams", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_view_opts), c.POINTER(c.c_void_p))
ph_evlist_streams__delete = _function("ph_evlist_streams__delete", None, c.c_void_p)
ph_evlist_streams__nr_evsels = _function("ph_evlist_streams__nr_evsels", c.c_uint32, c.c_void_p)
ph_evlist_streams__entry = _function("ph_evlist_streams__entry", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(c.c_void_p))
ph_evsel_streams__info = _function("ph_evsel_streams__info", c.c_int, c.c_void_p, c.POINTER(ph_evsel_streams_info))
ph_evsel_streams__nr_streams = _function("ph_evsel_streams__nr_streams", c.c_uint32, c.c_void_p)
ph_evsel_streams__stream = _function("ph_evsel_streams__stream", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_stream))
ph_evsel_streams__frame = _function(
        "ph_evsel_streams__frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_evsel_streams__branch = _function(
        "ph_evsel_streams__branch", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_branch_stats))
ph_evsel__create_block_hists = _function(
        "ph_evsel__create_block_hists", c.c_int, c.c_void_p, c.POINTER(ph_view_opts), c.POINTER(c.c_void_p))
ph_block_hists__delete = _function("ph_block_hists__delete", None, c.c_void_p)
ph_block_hists__info = _function("ph_block_hists__info", c.c_int, c.c_void_p, c.POINTER(ph_block_hists_info))
ph_block_hists__block = _function("ph_block_hists__block", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_block))
ph_block_hists__range = _function(
        "ph_block_hists__range", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_frame), c.POINTER(ph_frame))
ph_evsel__create_annotation = _function(
        "ph_evsel__create_annotation", c.c_int, c.c_void_p, c.POINTER(ph_annotation_opts), c.POINTER(c.c_void_p))
ph_annotation__delete = _function("ph_annotation__delete", None, c.c_void_p)
ph_annotation__info = _function("ph_annotation__info", c.c_int, c.c_void_p, c.POINTER(ph_annotation_info))
ph_annotation__function = _function(
        "ph_annotation__function", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_annotated_function))
ph_annotation__line = _function(
        "ph_annotation__line", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_annotated_line))
ph_annotation__instruction = _function(
        "ph_annotation__instruction", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_annotated_instruction))
ph_evsel__create_timeline = _function(
        "ph_evsel__create_timeline", c.c_int, c.c_void_p, c.POINTER(ph_timeline_opts), c.POINTER(c.c_void_p))
ph_timeline__delete = _function("ph_timeline__delete", None, c.c_void_p)
ph_timeline__info = _function("ph_timeline__info", c.c_int, c.c_void_p, c.POINTER(ph_timeline_info))
ph_timeline__thread = _function("ph_timeline__thread", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_timeline_thread))
ph_timeline__find_spikes = _function("ph_timeline__find_spikes", c.c_int, c.c_void_p, c.POINTER(c.c_uint32))
ph_timeline__spike = _function("ph_timeline__spike", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_spike))
ph_timeline__frame = _function("ph_timeline__frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_timeline__spike_thread = _function(
        "ph_timeline__spike_thread", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_spike_thread))
ph_timeline__spike_thread_frame = _function(
        "ph_timeline__spike_thread_frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_timeline__growth = _function("ph_timeline__growth", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_growth))
ph_timeline__growth_frame = _function(
        "ph_timeline__growth_frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_evlist__add_critical_path = _function(
        "ph_evlist__add_critical_path", c.c_int, c.c_void_p, c.c_void_p, c.POINTER(ph_critical_path_opts),
        c.POINTER(c.c_void_p))
ph_evlist__add_latency = _function("ph_evlist__add_latency", c.c_int, c.c_void_p, c.c_void_p, c.POINTER(c.c_void_p))
ph_evlist__add_spans = _function(
        "ph_evlist__add_spans", c.c_int, c.c_void_p, c.POINTER(ph_span), c.c_size_t, c.c_size_t)
ph_evlist__read_spans = _function("ph_evlist__read_spans", c.c_int, c.c_void_p, c.c_char_p)
ph_evlist__create_requests = _function(
        "ph_evlist__create_requests", c.c_int, c.c_void_p, c.POINTER(ph_requests_opts), c.POINTER(c.c_void_p))
ph_requests__delete = _function("ph_requests__delete", None, c.c_void_p)
ph_requests__info = _function("ph_requests__info", c.c_int, c.c_void_p, c.POINTER(ph_requests_info))
ph_requests__group = _function("ph_requests__group", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_request_group))
ph_requests__slow = _function("ph_requests__slow", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_span))
ph_requests__cause = _function("ph_requests__cause", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_cause))
ph_requests__frame = _function(
        "ph_requests__frame", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.c_uint32, c.POINTER(ph_frame))
ph_hists__create_diff = _function(
        "ph_hists__create_diff", c.c_int, c.POINTER(c.c_void_p), c.c_uint32, c.POINTER(ph_diff_opts),
        c.POINTER(c.c_void_p))
ph_block_hists__create_diff = _function(
        "ph_block_hists__create_diff", c.c_int, c.POINTER(c.c_void_p), c.c_uint32, c.POINTER(c.c_void_p))
ph_evsel_streams__create_diff = _function(
        "ph_evsel_streams__create_diff", c.c_int, c.POINTER(c.c_void_p), c.c_uint32, c.POINTER(c.c_void_p))
ph_diff__delete = _function("ph_diff__delete", None, c.c_void_p)
ph_diff__info = _function("ph_diff__info", c.c_int, c.c_void_p, c.POINTER(ph_diff_info))
ph_diff__side = _function("ph_diff__side", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_diff_side))
ph_diff__entry = _function("ph_diff__entry", c.c_int, c.c_void_p, c.c_uint32, c.POINTER(ph_hist_entry))
ph_diff__value = _function("ph_diff__value", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_diff_value))
ph_diff__create_callchain = _function(
        "ph_diff__create_callchain", c.c_int, c.c_void_p, c.c_uint32, c.c_uint32, c.POINTER(ph_callchain_opts),
        c.POINTER(c.c_void_p))
