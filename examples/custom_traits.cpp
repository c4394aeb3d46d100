// The traits that say by hand what a definition does not: slices, work, pieces and a state.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/categories.hpp>

/// It has no definition, so it declares its axes and its work. `piecewise` says that it runs unchanged on a piece.
struct Denoise : graft::category::piecewise {  // y[c, t] is some function of x[c, t - 2], ..., x[c, t + 2]
  static constexpr graft::schema decl{"acme", "Denoise", {1}, {"x"}, {"y"}};
};
template <> struct graft::shape_rule<Denoise> : math::same_shape_rule {};

template <> struct graft::slice_inferer<Denoise> {
  static void apply(slice_context<Denoise> c) {
    // Each call names the {port, dim} of the inputs that an axis runs through, and then the dim of the output. To be
    // streamed, a window that pads has to say what it sees `outside`.
    c.along<axis::elementwise>({{0, 0}}, 0);
    c.along<axis::sliding_window>({{0, 1}}, 1,
                                  {.sweep = {.size = 5, .before = 2, .after = 2}, .outside = {border::kind::edge}});
  }
};

template <> struct graft::cost_rule<Denoise> {
  static expr apply(cost_context<Denoise> c) { return 40 * c.output_size(); }
};

// [piece]
struct Fade {
  static constexpr graft::schema decl{"acme", "Fade", {1}, {"x"}, {"y"}, {{"start", 0}}};
};
template <> struct graft::shape_rule<Fade> : math::same_shape_rule {};

template <> struct graft::definition<Fade> {
  static scalar apply(definition_context<Fade> c) {
    return c.load("x") * pow(0.99, scalar(c.integer("start") + c.index()[1]));
  }
};

template <> struct graft::piece_rule<Fade> {
  static void apply(piece_context<Fade> c) {
    const std::optional<std::int64_t> offset = c.part(1).begin.constant();
    if (!offset) return c.unsupported({"an attribute cannot hold a formula"});
    c.set_attribute("start", c.integer("start") + *offset);
  }
};
// [end]

struct Smooth {  // `last` is the final y
  static constexpr graft::schema decl{"acme", "Smooth", {1}, {"x", "first?"}, {"y", "last?"}};
};

template <> struct graft::shape_rule<Smooth> {
  static void apply(context<Smooth> c) {
    c.set("y", c.dims("x", 2, 2));
    c.set("last", {c.dims("x")[0]});
  }
};

template <> struct graft::definition<Smooth> {
  static scalar apply(definition_context<Smooth> c) {
    const std::size_t y = c.add_stage(c.dims("x"), [&](std::size_t self, const shape& at) {
      const scalar first = c.has("first") ? c.load("first", {at[0]}) : 0;
      return (where(at[1] > 0, c.recall(self, c.type("x"), {at[0], at[1] - 1}), first) + c.load("x", at)) / 2;
    });
    return c.recall(y, c.type("x"), {c.index()[0], c.port() == 0 ? c.index()[1] : c.dims("x")[1] - 1});
  }
};

template <> struct graft::stream_rule<Smooth> {
  static void apply(stream_context<Smooth> c) {
    // Time is dim 1 of input 0, and dim 1 of the output. The state goes in at input 1, and comes out at output 1. A
    // rule that calls only this form of `recur` may derive from `for_any_chunk`, which `--chunk any` needs.
    c.recur({.port = 0, .dim = 1}, 1, {.input = 1, .output = 1, .dims = {c.dims("x")[0]}});
  }
};

struct operators : graft::registry<graft::family<Denoise, Fade, Smooth>> {};

int main() {
  const auto chain = [](const graft::dimension& length, std::initializer_list<const char*> types) {
    graft::graph_builder net;
    graft::value_id signal = net.input("x", graft::dtype::float32, {16, length});
    for (const char* type : types) signal = net.add(type, {signal});
    net.output(signal);
    return std::move(net).finish(18);
  };
  const graft::model fixed = chain(4096, {"acme::Denoise", "acme::Fade", "acme::Denoise"});
  const graft::model endless = chain("time", {"acme::Denoise", "acme::Smooth"});

  namespace driver = graft::driver;
  const auto tools = driver::toolchain_of<operators>().over(driver::builtin_toolchain());
  if (!tools) return 1;
  const auto cost = driver::cost(*tools, {fixed});
  const auto tiled = driver::tile(*tools, {.source = fixed, .max_memory = 400'000});
  const auto live = driver::stream(*tools, {.source = endless, .along = "time", .chunk = 16});
  if (!cost || !tiled || !live) {
    std::puts((!cost ? cost.error() : !tiled ? tiled.error() : live.error()).message.c_str());
    return 1;
  }
  std::puts((to_text(*cost) + to_text(*tiled) + to_text(*live)).c_str());
  return proved(cost->cost.multiply_adds == 2 * 40 * 16 * 4096) && !tiled->stretches.empty() &&
                 live->layout.outputs[0].delay == 2 && !live->history
             ? 0
             : 1;
}
