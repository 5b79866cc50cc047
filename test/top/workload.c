/* Spins in first(), and says so with a newline on standard error. Each byte on standard input moves it on:
 * s to second(), t to a new thread, c to a child process, p to ./plugin.so, d to a deep stack.
 * It exits when the input ends. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile sig_atomic_t phase;

// NOLINTBEGIN(bugprone-macro-parentheses): it defines a function.
#define SPINNER(name, condition) \
  void* name(void* unused) {     \
    while (condition) {          \
    }                            \
    return unused;               \
  }
// NOLINTEND(bugprone-macro-parentheses)

SPINNER(first, phase == 0)
SPINNER(second, phase == 's')
SPINNER(in_thread, phase == 't')
SPINNER(in_child, phase == 'c')
SPINNER(in_deep_stack, phase == 'd')

static void* first_then_second(void* unused) { return second(first(unused)); }

static void* descend(int depth) { return depth == 0 ? in_deep_stack(NULL) : descend(depth - 1); }
static void* go_deep(void* unused) { return descend(120) ? NULL : unused; }

static void start(void* (*function)(void*)) {
  pthread_t thread;
  if (function == NULL || pthread_create(&thread, NULL, function, NULL) != 0) _exit(1);
}

int main(void) {
  start(first_then_second);
  if (write(STDERR_FILENO, "\n", 1) != 1) return 1;
  for (char order = 0; read(STDIN_FILENO, &order, 1) == 1;) {
    phase = (unsigned char)order;
    if (order == 't') start(in_thread);
    if (order == 'd') start(go_deep);
    if (order == 'p') start((void* (*)(void*))dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin"));
    if (order == 'c' && fork() == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      in_child(NULL);
    }
  }
  return 0;
}
