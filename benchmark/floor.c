// The least that any translator does: `floor BYTES IN -o OUT` reads one file, and writes so many bytes to another.

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
  static char buffer[1 << 16];
  if (count != 5) {
    return 2;
  }
  int in = open(arguments[2], O_RDONLY), out = open(arguments[4], O_WRONLY | O_CREAT | O_TRUNC, 0666);
  long moved = 1, left = atol(arguments[1]);
  while (moved > 0) {
    moved = read(in, buffer, sizeof buffer);
  }
  while (moved >= 0 && left > 0) {
    moved = write(out, buffer, left < (long)sizeof buffer ? left : sizeof buffer);
    left -= moved;
  }
  return moved < 0;
}
