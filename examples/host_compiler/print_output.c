/* Runs the C of examples/models/vocoder.onnx on two frames, and prints the sound. usage: PROGRAM model.weights */
#include <stdio.h>
#include <stdlib.h>
#include "model.h"

static void* aligned(size_t bytes) { return aligned_alloc(64, (bytes / 64 + 1) * 64); }

int main(int count, char** words) {
  FILE* file = count == 2 ? fopen(words[1], "rb") : NULL;
  void* weights = aligned(MODEL_WEIGHT_BYTES);
  if (!file || !weights || fread(weights, 1, MODEL_WEIGHT_BYTES, file) != MODEL_WEIGHT_BYTES) {
    fputs("expected the file of weights\n", stderr);
    exit(1);
  }
  fclose(file);

  // [run]
  const int64_t frames_dims[] = {1, 8, 2}, *input_dims[] = {frames_dims};
  const float frames[8][2] = {{1, 0}, {0, 1}};
  int64_t sound_dims[3] = {0}, *output_dims[] = {sound_dims};
  size_t arena_bytes = 0;
  int code = model_plan(input_dims, output_dims, &arena_bytes);

  float* sound = aligned(sizeof(float) * (size_t)sound_dims[2]);
  void* arena = aligned(arena_bytes);
  if (!sound || !arena) exit(1);
  if (code == 0) code = model_run(input_dims, (const void*[]){frames}, (void*[]){sound}, weights, arena);
  if (code != 0) puts(model_reason(code));
  for (int64_t k = 0; code == 0 && k < sound_dims[2]; k++) printf("%f\n", sound[k]);
  // [end]

  free(arena);
  free(sound);
  free(weights);
  return code != 0;
}
