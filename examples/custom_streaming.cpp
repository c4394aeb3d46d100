// Operators of your own in a streaming model: one that needs no rule, and one with a state.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/stream.hpp>
#include <graft/ir/builder.hpp>

// [window]
struct Median {  // y[c, t] is the median of x[c, t - 2], ..., x[c, t + 2], where the ends repeat
  static constexpr graft::schema decl{"acme", "Median", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Median> {
  static void apply(context<Median> c) { c.set(0, c.dims(0, 2, 2)); }
};

template <> struct graft::slice_inferer<Median> {
  static void apply(slice_context<Median> c) {
    c.along<axis::elementwise>({{0, 0}}, 0);
    c.along<axis::sliding_window>({{0, 1}}, 1,
                                  {.sweep = {.size = 5, .before = 2, .after = 2}, .outside = {border::kind::edge}});
  }
};
// [end]

// [state]
struct Smooth {  // y[c, t] = (y[c, t - 1] + x[c, t]) / 2, from `first` on; `last` is the final y
  static constexpr graft::schema decl{"acme", "Smooth", {1}, {"x", "first?"}, {"y", "last?"}};
};

template <> struct graft::shape_rule<Smooth> {
  static void apply(context<Smooth> c) {
    c.set("y", c.dims("x", 2, 2));
    c.set("last", {c.dims("x")[0]});
  }
};

template <> struct graft::stream_rule<Smooth> {
  static void apply(stream_context<Smooth> c) {
    c.recur({.port = 0, .dim = 1}, 1, {.input = 1, .output = 1, .dims = {c.dims("x")[0]}});
  }
};
// [end]

struct operators : graft::registry<graft::family<Median, Smooth>> {};

int main() {
  graft::graph_builder net;
  const graft::value_id x = net.input("x", graft::dtype::float32, {8, "time"});
  net.output(net.add("acme::Smooth", {net.add("acme::Median", {x})}));

  namespace driver = graft::driver;
  const auto tools = driver::toolchain_of<operators>().over(driver::builtin_toolchain());
  if (!tools) return 1;
  const auto report = driver::stream(*tools, {.source = std::move(net).finish(18), .along = "time", .chunk = 16});
  std::puts((report ? to_json(*report) : report.error().message).c_str());
  return report && report->layout.outputs[0].delay == 2 && !report->history ? 0 : 1;
}
