/* Runs the C that graft-cc made of its own model, at several sizes. */
#include <stdio.h>
#include "model.h"

int main(void) {
  _Alignas(64) char weights[MODEL_WEIGHT_BYTES], arena[1024];
  FILE* file = fopen("model.weights", "rb");
  if (!file || fread(weights, 1, sizeof weights, file) != sizeof weights || fclose(file) != 0) return 1;
  float x[3 * 9], y[4 * 9];
  for (int k = 0; k < 3 * 9; ++k) x[k] = (float)(k - 4);
  int64_t dims[] = {1, 3}, found[2];
  const int64_t* given[] = {dims};
  size_t bytes = 0;
  for (; dims[0] <= 9; dims[0] += 4) {
    if (model_plan(given, (int64_t*[]){found}, &bytes) || found[0] != 2 * dims[0] || bytes > sizeof arena ||
        model_run(given, (const void*[]){x}, (void*[]){y}, weights, arena))
      return puts("it is refused, or has other sizes"), 1;
    for (long k = 0; k < 2 * dims[0]; ++k) {
      const float* row = x + k / 2 * 3;
      const float sum = k % 2 == 0 ? row[0] + 2 * row[1] + 1 : 20 - row[0] - 3 * row[2];
      if (y[k] != (sum > 0 ? sum : 0) || y[2 * dims[0] + k] != sum / 2) return puts("a number differs"), 1;
    }
  }
  dims[1] = 4;
  return model_plan(given, (int64_t*[]){found}, &bytes) != 0 ? 0 : (puts("the guard lets a wrong width pass"), 1);
}
