/* Saves the profile at each way in which a program ends or is replaced. The C library's own calls of these do
 * not come here, so each needs its wrapper. */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector.h"
#include "next.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */
FIND_NEXT(_exit)
FIND_NEXT(daemon)
FIND_NEXT(execve)
FIND_NEXT(execvpe)
FIND_NEXT(fexecve)

__attribute__((constructor)) static void start(void) { at_quick_exit(save_profile); }
__attribute__((destructor)) static void stop(void) { save_profile(); }

void _exit(int status) {
  save_profile();
  next__exit()(status);
  __builtin_unreachable();
}
void _Exit(int status) { _exit(status); }

int daemon(int keeps_folder, int keeps_files) {
  save_profile();
  return next_daemon()(keeps_folder, keeps_files);
}

int execve(const char* path, char* const argv[], char* const envp[]) {
  save_for_next_program(envp);
  return next_execve()(path, argv, envp);
}
int execvpe(const char* file, char* const argv[], char* const envp[]) {
  save_for_next_program(envp);
  return next_execvpe()(file, argv, envp);
}
int fexecve(int file, char* const argv[], char* const envp[]) {
  save_for_next_program(envp);
  return next_fexecve()(file, argv, envp);
}
int execv(const char* path, char* const argv[]) { return execve(path, argv, environ); }
int execvp(const char* file, char* const argv[]) { return execvpe(file, argv, environ); }

/* The words end in NULL. With `has_environment`, that follows them. */
static int exec_list(__typeof__(&execve) exec, const char* path, const char* first, va_list words,
                     int has_environment) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, words);
  for (const char* word = first; word != NULL; word = va_arg(counted, const char*)) count++;
  va_end(counted);
  const char* argv[count];
  for (size_t index = 0; index < count; index++)
    argv[index] = index == 0 ? first : va_arg(words, const char*);
  return exec(path, (char* const*)argv, has_environment ? va_arg(words, char* const*) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                               \
  int name(const char* path, const char* first, ...) {                       \
    va_list words;                                                           \
    va_start(words, first);                                                  \
    const int status = exec_list(exec, path, first, words, has_environment); \
    va_end(words);                                                           \
    return status;                                                           \
  }
EXEC_LIST(execl, execve, 0)
EXEC_LIST(execle, execve, 1)
EXEC_LIST(execlp, execvpe, 0)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
