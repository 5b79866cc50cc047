/* What ctypes cannot do for the package: the two hot paths, and locks and callbacks that Python's signal
 * handlers cannot interrupt. _native.pyi describes each name. The GIL guards all state here.
 *
 * Use no format with a '#'. Built with the headers of Python 3.13 or later, it fails on any older Python.
 * PY_SSIZE_T_CLEAN is left undefined, so that it would fail in every build and the tests would notice. */
#define Py_LIMITED_API 0x03090000
#include <Python.h>
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef METH_FASTCALL
#define METH_FASTCALL 0x80 /* Python 3.9 has it too, but only the limited API of 3.10 names it. */
#endif

static void free_object(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/* ---- Handles and their locks ---- */

struct handle {
  PyObject base;
  void* pointer;
  void (*destroy)(void*);
  PyThread_type_lock lock;
  struct thread* holder;
  int nr_users; /* The threads that hold the lock or wait for it, */
  pid_t pid;    /* and their process. */
};

static __thread struct thread {
  struct handle* awaited;
  PyObject *error_type, *error, *traceback; /* What a callback raised, until its call returns. */
} this_thread;

static PyObject *handle_type, *busy_error;

static PyObject* handle_new(PyTypeObject* type, PyObject* arguments, PyObject* Py_UNUSED(keywords)) {
  unsigned long destroy = 0;
  if (!PyArg_ParseTuple(arguments, "k", &destroy)) return NULL;
  struct handle* self = (struct handle*)PyType_GenericAlloc(type, 0);
  if (self == NULL) return NULL;
  self->destroy = (void (*)(void*))destroy; /* NOLINT(performance-no-int-to-ptr) */
  self->lock = PyThread_allocate_lock();
  if (self->lock != NULL) return &self->base;
  Py_DECREF(self);
  return PyErr_NoMemory();
}

static void handle_free(PyObject* object) {
  struct handle* self = (struct handle*)object;
  if (self->nr_users == 0 && self->lock != NULL) { /* After a fork, it may be in the middle of a change. */
    self->destroy(self->pointer);
    PyThread_free_lock(self->lock);
  }
  free_object(object);
}

static PyObject* handle_slot(PyObject* self, void* Py_UNUSED(closure)) {
  return PyLong_FromVoidPtr((void*)&((struct handle*)self)->pointer);
}

/* Fails where waiting would never end. */
static int lock(struct handle* self) {
  const pid_t pid = getpid();
  if (self->nr_users != 0 && self->pid != pid) {
    PyErr_SetString(busy_error, "another thread was using it when this process was forked");
    return 0;
  }
  for (struct handle* next = self; next != NULL && next->holder != NULL; next = next->holder->awaited) {
    if (next->holder != &this_thread) continue;
    PyErr_SetString(busy_error, "it is in a call that waits for this one, as for a callback");
    return 0;
  }
  ++self->nr_users;
  self->pid = pid;
  if (!PyThread_acquire_lock(self->lock, NOWAIT_LOCK)) {
    this_thread.awaited = self;
    PyThreadState* state = PyEval_SaveThread();
    PyThread_acquire_lock(self->lock, WAIT_LOCK);
    PyEval_RestoreThread(state);
    this_thread.awaited = NULL;
  }
  self->holder = &this_thread;
  return 1;
}

static void unlock(struct handle* self) {
  self->holder = NULL;
  --self->nr_users;
  PyThread_release_lock(self->lock);
}

static PyObject* call(PyObject* Py_UNUSED(module), PyObject* given) {
  PyObject *function, *arguments, *handles;
  if (!PyArg_ParseTuple(given, "OO!O!", &function, &PyTuple_Type, &arguments, &PyTuple_Type, &handles))
    return NULL;
  const Py_ssize_t size = PyTuple_Size(handles);
  Py_ssize_t held = 0;
  while (held < size && lock((struct handle*)PyTuple_GetItem(handles, held))) ++held;
  PyObject* result = held == size ? PyObject_Call(function, arguments, NULL) : NULL;
  while (held > 0) unlock((struct handle*)PyTuple_GetItem(handles, --held));
  const struct thread raised = this_thread;
  if (raised.error_type == NULL) return result;
  this_thread.error_type = NULL;
  Py_XDECREF(result);
  PyErr_Restore(raised.error_type, raised.error, raised.traceback);
  return NULL;
}

/* ---- Callbacks ---- */

/* Calls a method of `ctx`. In a callback of ctypes, a KeyboardInterrupt would be printed and then ignored. */
static int forward(void* ctx, const char* method, const char* format, ...) {
  if (this_thread.error_type != NULL) return 1;
  const PyGILState_STATE state = PyGILState_Ensure();
  va_list values;
  va_start(values, format);
  PyObject* arguments = Py_VaBuildValue(format, values);
  va_end(values);
  PyObject* function = arguments != NULL ? PyObject_GetAttrString(ctx, method) : NULL;
  PyObject* result = function != NULL ? PyObject_Call(function, arguments, NULL) : NULL;
  Py_XDECREF(arguments);
  Py_XDECREF(function);
  Py_XDECREF(result);
  PyErr_Fetch(&this_thread.error_type, &this_thread.error, &this_thread.traceback);
  PyGILState_Release(state);
  return this_thread.error_type != NULL;
}

struct piece {
  const char* bytes;
  size_t size;
};

static PyObject* to_bytes(void* given) {
  const struct piece* piece = given;
  return PyBytes_FromStringAndSize(piece->bytes, (Py_ssize_t)piece->size);
}

static int on_write(void* ctx, const void* bytes, size_t size) {
  return size != 0 && forward(ctx, "write", "(O&)", to_bytes, &(struct piece){bytes, size});
}

static int on_warn(void* ctx, const char* text) { return forward(ctx, "warn", "(y)", text); }

static int on_progress(void* ctx, uint64_t done, uint64_t total) {
  return forward(ctx, "progress", "(KK)", (unsigned long long)done, (unsigned long long)total);
}

static int on_resolve(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  return nesting == 0 && forward(ctx, "resolve", "(k)", (unsigned long)frame);
}

/* ---- Adding ---- */

enum { STACK, COUNT, PERIOD, TIME, CONTEXT, NR_PARAMETERS, MOST_IDS = 512 };
static PyObject* parameters[NR_PARAMETERS];

struct adder {
  PyObject base;
  PyObject* held; /* A list with the evlist's handle, until that is closed. */
  struct ph_evsel* evsel;
};

static PyObject* adder_attach(PyObject* object, PyObject* arguments) {
  struct adder* self = (struct adder*)object;
  PyObject* held;
  unsigned long evsel = 0;
  if (!PyArg_ParseTuple(arguments, "O!k", &PyList_Type, &held, &evsel)) return NULL;
  Py_INCREF(held);
  Py_XDECREF(self->held);
  self->held = held;
  self->evsel = (struct ph_evsel*)evsel; /* NOLINT(performance-no-int-to-ptr) */
  return Py_BuildValue("");
}

static void adder_free(PyObject* self) {
  Py_XDECREF(((struct adder*)self)->held);
  free_object(self);
}

/* These two leave `out` alone for an argument that was not given. They run no Python code. */
static int read_signed(PyObject* value, int64_t* out) {
  if (value == NULL) return 1;
  return PyLong_CheckExact(value) && ((*out = PyLong_AsLongLong(value)) != -1 || !PyErr_Occurred());
}

static int read_unsigned(PyObject* value, uint64_t* out) {
  if (value == NULL) return 1;
  return PyLong_CheckExact(value) && (*out = PyLong_AsUnsignedLong(value)) != ULONG_MAX;
}

/* Adds a sample of ids. It keeps the GIL, so it needs no lock while nobody else wants one. */
static int add_ids(const struct adder* self, PyObject* const* given) {
  PyObject* stack = given[STACK];
  if (stack == NULL || self->held == NULL || PyList_Size(self->held) != 1) return 0;
  if (((struct handle*)PyList_GetItem(self->held, 0))->nr_users != 0) return 0;
  const int is_list = PyList_CheckExact(stack);
  if ((!is_list && !PyTuple_CheckExact(stack)) || Py_SIZE(stack) > MOST_IDS) return 0;

  uint64_t ids[MOST_IDS];
  struct ph_sample sample = {.sz = sizeof sample,
                             .count = 1,
                             .addresses = ids,
                             .depth = (size_t)Py_SIZE(stack),
                             .flags = PH_SAMPLE_EXACT | PH_SAMPLE_FRAME_IDS};
  for (Py_ssize_t at = 0; at < Py_SIZE(stack); ++at)
    if (!read_unsigned(is_list ? PyList_GetItem(stack, at) : PyTuple_GetItem(stack, at), &ids[at])) return 0;
  if (!read_signed(given[COUNT], &sample.count) || !read_unsigned(given[TIME], &sample.time)) return 0;
  sample.period = sample.count;
  if (given[PERIOD] != Py_None && !read_signed(given[PERIOD], &sample.period)) return 0;
  if (given[CONTEXT] != NULL && given[CONTEXT] != Py_None)
    if (!read_unsigned(given[CONTEXT], &sample.context_id) || sample.context_id == 0) return 0;
  return ph_evsel__add_samples(self->evsel, &sample, 1, 0) == PH_OK;
}

/* Whatever is unusual or wrong is left to the method `_add`. */
static PyObject* adder_add(PyObject* self, PyObject* const* values, Py_ssize_t nr_positional,
                           PyObject* names) {
  const Py_ssize_t nr_named = names != NULL ? Py_SIZE(names) : 0;
  PyObject* given[NR_PARAMETERS] = {nr_positional == 1 ? values[0] : NULL};
  Py_ssize_t nr_known = 0;
  for (Py_ssize_t at = 0; at < nr_named; ++at) {
    PyObject* name = PyTuple_GetItem(names, at);
    for (int parameter = COUNT; parameter < NR_PARAMETERS; ++parameter) {
      if (name != parameters[parameter]) continue;
      given[parameter] = values[nr_positional + at];
      ++nr_known;
    }
  }
  if (nr_known == nr_named && add_ids((struct adder*)self, given)) {
    Py_INCREF(Py_None);
    return Py_None;
  }
  PyErr_Clear();

  PyObject* positional = PyTuple_New(nr_positional);
  PyObject* named = positional != NULL ? PyDict_New() : NULL;
  int is_ready = named != NULL;
  for (Py_ssize_t at = 0; is_ready && at < nr_positional; ++at) {
    Py_INCREF(values[at]);
    PyTuple_SetItem(positional, at, values[at]);
  }
  for (Py_ssize_t at = 0; is_ready && at < nr_named; ++at)
    is_ready = PyDict_SetItem(named, PyTuple_GetItem(names, at), values[nr_positional + at]) == 0;
  PyObject* method = is_ready ? PyObject_GetAttrString(self, "_add") : NULL;
  PyObject* result = method != NULL ? PyObject_Call(method, positional, named) : NULL;
  Py_XDECREF(method);
  Py_XDECREF(named);
  Py_XDECREF(positional);
  return result;
}

/* ---- Rows ---- */

enum { ROWS_AT_ONCE = 256 };

/* The last object of a column. Neighbouring rows often have the same value, and then share it. */
struct cell {
  PyObject* object; /* The row before owns it. */
  const char* text;
  int64_t number;
};

/* A symbol is spelled as in a report. */
static PyObject* key_cell(char kind, const struct ph_hist_key* key) {
  const int is_unknown = (key->flags & PH_HIST_KEY_UNKNOWN) != 0;
  const int is_symbol = kind == 's' || kind == 'o';
  const int is_inlined = is_symbol && (key->flags & PH_HIST_KEY_INLINED) != 0;
  if (is_unknown && (kind == 'n' || kind == 'l' || key->text[0] == '\0')) return Py_BuildValue("");
  if (kind == 'n') return PyLong_FromLongLong(key->number);

  char end[48] = "";
  const int has_number = key->number != 0 && (kind == 'o' || (is_symbol && is_unknown));
  if (has_number)
    snprintf(end, sizeof end, "%s0x%llx", is_unknown ? "" : "+", (unsigned long long)key->number);
  if (has_number && is_unknown) return PyUnicode_FromString(end);
  PyObject* text = PyUnicode_DecodeUTF8(key->text, (Py_ssize_t)strlen(key->text), "surrogateescape");
  if (text == NULL || (!has_number && !is_inlined)) return text;
  PyObject* whole = PyUnicode_FromFormat("%U%s%s", text, end, is_inlined ? " (inlined)" : "");
  Py_DECREF(text);
  return whole;
}

static PyObject* figure_cell(char kind, int64_t figure, const struct ph_hists_info* info) {
  if (kind == '%') return PyFloat_FromDouble(info->base != 0 ? (double)figure / (double)info->base : 0);
  if (kind == 'f' && info->scale != 1) return PyFloat_FromDouble((double)figure / info->scale);
  return PyLong_FromLongLong(figure);
}

struct table {
  const struct ph_hists* hists;
  struct ph_hists_info info;
  PyTypeObject* row_type;
  const char* kinds;
  const uint32_t* places;
  Py_ssize_t nr_columns;
  struct cell* last;
};

static PyObject* next_cell(const struct table* table, Py_ssize_t column, uint32_t index,
                           const struct ph_hist_value* value, const struct ph_hist_key* keys) {
  const char kind = table->kinds[column];
  const struct ph_hist_key* key = NULL;
  struct cell cell = {0}, *last = &table->last[column];
  if (kind == 'f' || kind == 'i' || kind == '%') {
    memcpy(&cell.number, (const char*)value + table->places[column], sizeof cell.number);
  } else if (kind == 'd') {
    struct ph_hist_entry entry = {.sz = sizeof entry};
    ph_hists__entry(table->hists, index, &entry);
    cell.number = entry.level;
  } else {
    key = &keys[table->places[column]];
    cell = (struct cell){.text = key->flags == 0 ? key->text : NULL, .number = key->number};
  }
  const int is_plain = key == NULL || key->flags == 0;
  if (is_plain && last->object != NULL && last->text == cell.text && last->number == cell.number) {
    Py_INCREF(last->object);
    return last->object;
  }
  cell.object = key != NULL ? key_cell(kind, key) : figure_cell(kind, cell.number, &table->info);
  *last = cell;
  return cell.object;
}

static PyObject* make_row(const struct table* table, uint32_t index, const struct ph_hist_value* value,
                          const struct ph_hist_key* keys) {
  PyObject* row = PyType_GenericAlloc(table->row_type, table->nr_columns);
  if (row == NULL) return NULL;
  PyObject_GC_UnTrack(row); /* It can be in no cycle. */
  for (Py_ssize_t column = 0; column < table->nr_columns; ++column) {
    PyObject* cell = next_cell(table, column, index, value, keys);
    if (cell != NULL && PyTuple_SetItem(row, column, cell) == 0) continue;
    Py_DECREF(row);
    return NULL;
  }
  return row;
}

static PyObject* rows(PyObject* Py_UNUSED(module), PyObject* arguments) {
  struct table table = {.info = {.sz = sizeof table.info}};
  struct handle* handle;
  uint32_t first, size;
  PyObject* places;
  if (!PyArg_ParseTuple(arguments, "O!IIO!sS", handle_type, &handle, &first, &size, &PyType_Type,
                        &table.row_type, &table.kinds, &places))
    return NULL;
  table.nr_columns = (Py_ssize_t)strlen(table.kinds);
  table.places = (const void*)PyBytes_AsString(places);
  table.hists = handle->pointer;
  ph_hists__info(table.hists, &table.info);
  table.last = PyMem_Malloc((size_t)table.nr_columns * sizeof *table.last);
  struct ph_hist_value* values = PyMem_Malloc(ROWS_AT_ONCE * sizeof *values);
  struct ph_hist_key* keys = PyMem_Malloc(sizeof *keys * ROWS_AT_ONCE * table.info.nr_keys);
  PyObject* list = table.last != NULL && values != NULL && keys != NULL ? PyList_New(0) : PyErr_NoMemory();
  for (Py_ssize_t column = 0; list != NULL && column < table.nr_columns; ++column)
    table.last[column].object = NULL;

  for (uint32_t done = 0; list != NULL && done < size; ++done) {
    const size_t at = done % ROWS_AT_ONCE;
    const uint32_t some = size - done < ROWS_AT_ONCE ? size - done : ROWS_AT_ONCE;
    const int has_failed = at == 0 && ph_hists__rows(table.hists, first + done, some, values, sizeof *values,
                                                     keys, sizeof *keys) != PH_OK;
    PyObject* row = has_failed ? PyErr_NoMemory()
                               : make_row(&table, first + done, &values[at], &keys[at * table.info.nr_keys]);
    if (row == NULL || PyList_Append(list, row) != 0) Py_CLEAR(list);
    Py_XDECREF(row);
  }
  PyMem_Free(keys);
  PyMem_Free(values);
  PyMem_Free(table.last);
  return list;
}

/* ---- The module ---- */

static PyGetSetDef handle_members[] = {{"slot", handle_slot}, {NULL}};
static PyType_Slot handle_slots[] = {
    {Py_tp_new, (void*)handle_new}, {Py_tp_dealloc, (void*)handle_free}, {Py_tp_getset, handle_members}, {0}};
static PyType_Spec handle_spec = {"perfhist._native.Handle", sizeof(struct handle), 0, Py_TPFLAGS_DEFAULT,
                                  handle_slots};

static PyMethodDef adder_methods[] = {
    {"_attach", adder_attach, METH_VARARGS},
    {"add", (PyCFunction)(void (*)(void))adder_add, METH_FASTCALL | METH_KEYWORDS,
     "add($self, stack, *, count=1, period=None, time=0, context=None)\n--\n\n"
     "Adds `count` samples of a stack, leaf first, of names and Frames or of interned frames.\n\n"
     "`period` is their total, by default `count`. `time` is in nanoseconds."},
    {NULL}};
static PyType_Slot adder_slots[] = {{Py_tp_dealloc, (void*)adder_free}, {Py_tp_methods, adder_methods}, {0}};
static PyType_Spec adder_spec = {"perfhist._native.Adder", sizeof(struct adder), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, adder_slots};

static PyMethodDef functions[] = {{"call", call, METH_VARARGS}, {"rows", rows, METH_VARARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "perfhist._native", NULL, -1, functions};

static int add_object(PyObject* module, const char* name, PyObject* value) {
  return value != NULL && PyModule_AddObject(module, name, value) == 0;
}

PyMODINIT_FUNC PyInit__native(void) {
  const char* const names[NR_PARAMETERS] = {"stack", "count", "period", "time", "context"};
  for (int at = 0; at < NR_PARAMETERS; ++at) {
    parameters[at] = PyUnicode_InternFromString(names[at]);
    if (parameters[at] == NULL) return NULL;
  }
  PyObject* errors = PyImport_ImportModule("perfhist._errors");
  busy_error = errors != NULL ? PyObject_GetAttrString(errors, "BusyError") : NULL;
  Py_XDECREF(errors);
  handle_type = busy_error != NULL ? PyType_FromSpec(&handle_spec) : NULL;
  PyObject* module = handle_type != NULL ? PyModule_Create(&definition) : NULL;
  if (module != NULL && add_object(module, "Handle", handle_type) &&
      add_object(module, "Adder", PyType_FromSpec(&adder_spec)) &&
      add_object(module, "WRITE", PyLong_FromVoidPtr((void*)on_write)) &&
      add_object(module, "WARN", PyLong_FromVoidPtr((void*)on_warn)) &&
      add_object(module, "PROGRESS", PyLong_FromVoidPtr((void*)on_progress)) &&
      add_object(module, "RESOLVE", PyLong_FromVoidPtr((void*)on_resolve)))
    return module;
  Py_XDECREF(module);
  return NULL;
}
