/* Lua on tables, strings, closures and garbage. The arguments are the number of rounds, and the milliseconds
 * to sleep after them. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

/* Declared here, so that this file compiles without Lua's headers. */
struct lua_State;
struct lua_State* luaL_newstate(void);
void luaL_openlibs(struct lua_State* state);
int luaL_loadstring(struct lua_State* state, const char* text);
int lua_pcallk(struct lua_State* state, int nr_arguments, int nr_results, int handler, long ctx,
               void* resume);

static const char kRound[] =
    "local words, counts = {}, {}\n"
    "for i = 1, 4000 do words[i] = string.format('w%x', i * 2654435761 % 1009) end\n"
    "local text = table.concat(words, ' ')\n"
    "for word in text:gmatch('%w+') do counts[word] = (counts[word] or 0) + 1 end\n"
    "table.sort(words, function(a, b) return a < b end)\n"
    "text = text:gsub('a(%d)', string.upper)\n"
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "for i = 1, 8 do tree(10) end\n";

int main(int argc, char** argv) {
  if (argc != 3) return 1;
  struct lua_State* state = luaL_newstate();
  luaL_openlibs(state);
  for (long round = strtol(argv[1], NULL, 10); round > 0; --round) {
    if (luaL_loadstring(state, kRound) != 0 || lua_pcallk(state, 0, 0, 0, 0, NULL) != 0)
      return puts("failed"), 1;
  }
  return poll(NULL, 0, (int)strtol(argv[2], NULL, 10));
}
