/* Runs the C that the host compiler made of its model, at several sizes. */
#include <stdio.h>

long run(long batch, long width, const float* input, float* output);

int main(void) {
  float x[3 * 9], y[4 * 9];
  for (int k = 0; k < 3 * 9; ++k) x[k] = (float)(k - 4);
  for (long batch = 1; batch <= 9; batch += 4) {
    if (run(batch, 3, x, y) != 4 * batch) return puts("the output has another size"), 1;
    for (long k = 0; k < 2 * batch; ++k) {
      const float* row = x + k / 2 * 3;
      const float sum = k % 2 == 0 ? row[0] + 2 * row[1] + 1 : 20 - row[0] - 3 * row[2];
      if (y[k] != (sum > 0 ? sum / 2 : 0) || y[2 * batch + k] != sum / 2) return puts("a number differs"), 1;
    }
  }
  return run(1, 4, x, y) == -1 ? 0 : (puts("the guard lets a wrong width pass"), 1);
}
