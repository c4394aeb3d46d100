// Several threads analyse their own graphs with the tables of two shared libraries.
#include <atomic>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <thread>

extern "C" const graft::inference_table* first(const graft::model&, std::string&);
extern "C" const graft::inference_table* second(const graft::model&, std::string&);

int main() {
  std::atomic<int> wrong = 0;
  const auto analyse = [&](std::size_t copies) {
    graft::graph_builder g;
    g.output(g.add("Concat", graft::value_list(copies, g.input("x", graft::dtype::float32, {"n"})), {{"axis", 0}}));
    const graft::model source = std::move(g).finish(21);
    for (int round = 0; round < 200; ++round) {
      std::string shape;
      const graft::inference_table* rules = (round % 2 == 0 ? first : second)(source, shape);
      const graft::analysis known = *graft::infer(source, *rules);
      if (shape != graft::concat({"float32[", copies, "*n]"}) || to_string(known["Concat"]) != shape) ++wrong;
    }
  };
  std::vector<std::thread> threads;
  for (std::size_t copies = 2; copies < 6; ++copies) threads.emplace_back(analyse, copies);
  for (std::thread& running : threads) running.join();
  return wrong == 0 ? 0 : 1;
}
