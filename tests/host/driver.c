/* Runs a compiled model on the inputs that stdin gives, again and again. usage: driver WEIGHTS
   Every block has just the size that it needs, so that a sanitizer sees any access past it. programs.py has the format.
 */
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "model.h"

enum { most_dims = 32 };

static void* junk(size_t bytes) {
  void* block = NULL;
  if (posix_memalign(&block, 64, bytes) != 0) exit(2);
  return memset(block, 0xFF, bytes);
}

static void* taken(size_t bytes, FILE* file) {
  void* block = junk(bytes);
  if (fread(block, 1, bytes, file) != bytes) exit(2);
  return block;
}

static int64_t number(void) {
  int64_t value = 0;
  return fread(&value, sizeof value, 1, stdin) == 1 ? value : -1;
}

static void give(int64_t value) { fwrite(&value, sizeof value, 1, stdout); }

static void run_once(const void* weights) {
  int64_t *input_dims[MODEL_INPUTS + 1], *output_dims[MODEL_OUTPUTS], found[MODEL_OUTPUTS][most_dims],
      bytes[MODEL_OUTPUTS];
  void *inputs[MODEL_INPUTS + 1] = {NULL}, *outputs[MODEL_OUTPUTS] = {NULL};
  size_t arena_bytes = 0;
  for (int k = 0; k < MODEL_INPUTS; k++) {
    input_dims[k] = taken(sizeof(int64_t) * (size_t)number(), stdin);
    inputs[k] = taken((size_t)number(), stdin);
  }
  for (int k = 0; k < MODEL_OUTPUTS; k++) {
    output_dims[k] = memset(found[k], 0xFF, sizeof found[k]);
    bytes[k] = number();
  }
  int code = model_plan((const int64_t* const*)input_dims, output_dims, &arena_bytes);
  for (int k = 0; k < MODEL_OUTPUTS && code == 0; k++) {
    for (int dim = 0; found[k][dim] >= 0; dim++) bytes[k] *= found[k][dim];
    outputs[k] = junk((size_t)bytes[k]);
  }
  void* arena = junk(arena_bytes);
  if (code == 0)
    code = model_run((const int64_t* const*)input_dims, (const void* const*)inputs, outputs, weights, arena);
  give((int64_t)strlen(model_reason(code)));
  fputs(model_reason(code), stdout);
  for (int k = 0; k < MODEL_OUTPUTS; k++) {
    if (code == 0) fwrite(found[k], sizeof found[k], 1, stdout);
    if (code == 0) fwrite(outputs[k], 1, (size_t)bytes[k], stdout);
    free(outputs[k]);
  }
  for (int k = 0; k < MODEL_INPUTS; k++) {
    free(input_dims[k]);
    free(inputs[k]);
  }
  free(arena);
}

int main(int count, char** words) {
  FILE* file = count == 2 ? fopen(words[1], "rb") : NULL;
  if (file == NULL) return 2;
  void* weights = taken(MODEL_WEIGHT_BYTES, file);
  fclose(file);
  for (int64_t runs = number(); runs > 0; runs--) run_once(weights);
  free(weights);
  return 0;
}
