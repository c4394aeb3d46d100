// Prints the outputs of a model, with their shapes.
// [first]
#include <cstdio>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/builtin_rules.hpp>

int main(int count, char** words) {
  const auto net = graft::driver::analyse(count > 1 ? words[1] : "model.onnx", graft::driver::builtin_rules());
  if (!net) {
    std::puts(net.error().message.c_str());
    return 1;
  }
  for (const graft::value_id output : net->outputs())
    std::puts(graft::concat({net->name(output), ": ", (*net)[output]}).c_str());
}
// [end]
