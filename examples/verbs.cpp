// The verbs of the command, called from a program.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/verbs.hpp>

int main(int count, char** words) {
  const char* path = count > 1 ? words[1] : "examples/models/llama.onnx";
  // [verb]
  namespace driver = graft::driver;
  const driver::toolchain tools = driver::builtin_toolchain();
  const auto report = driver::simplify(tools, {.source = path, .sizes = {.sizes = {{"batch", 1}}}});
  if (!report) return 1;
  std::puts(to_text(*report).c_str());
  const graft::model& simple = report->model;
  // [end]

  const auto refused =
      driver::infer(tools, {.source = path, .sizes = {.sizes = {{"seq", 5}, {"past", 2}, {"total", 6}}}});
  const bool my_fault = !refused && refused.error().kind == graft::error_kind::request;
  if (my_fault) std::puts(refused.error().node.c_str());  // node_GatherND_72
  return my_fault && simple.main.nodes.size() < report->nodes.before ? 0 : 1;
}
