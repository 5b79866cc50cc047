/* Sends packets through a BPF filter on its own socket. Each line of input names the next filter. */
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

#include "../live/bpf_filter.h"

int main(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0) return 1;
  for (char name[50]; scanf("%49s", name) == 1;) {
    const int filter = load_filter(name);
    if (filter < 0 || setsockopt(ends[0], SOL_SOCKET, SO_ATTACH_BPF, &filter, sizeof filter) != 0) return 1;
    close(filter);
    puts(name);
    fflush(stdout);
    for (struct pollfd input = {.events = POLLIN}; poll(&input, 1, 0) == 0;)
      send(ends[1], "x", 1, MSG_DONTWAIT);
  }
  return 0;
}
