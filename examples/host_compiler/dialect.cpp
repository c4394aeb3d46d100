// The host's operators, its attribute type, and the lowerings into its dialect. Only this file compiles a registry.
#include "dialect.hpp"
#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/serial/attributes.hpp>

namespace host {
/// `x * gain`, and no less than 0 if it `rectifies`.
struct curve {
  float gain;
  bool rectifies;
};

/// An operator that models may use beside ONNX's.
struct Gain : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Gain", {1}, {"x"}, {"y"}, {{"gain", 1.0}}};
};

struct Dot {
  static constexpr graft::schema decl{"host", "Dot", {1}, {"a", "b"}, {"y"}};
};
struct Plus : graft::category::elementwise {
  static constexpr graft::schema decl{"host", "Plus", {1}, {"a", "b"}, {"y"}};
};
struct Stack {
  static constexpr graft::schema decl{"host", "Stack", {1}, {"top", "bottom"}, {"y"}};
};
struct Curve : graft::category::pointwise {
  static constexpr graft::schema decl{"host", "Curve", {1},
                                      {"x"},  {"y"},   {graft::required("curve", graft::attribute_kind::named)}};
};
}  // namespace host

namespace graft {
template <> struct serializer<host::curve> {
  static constexpr std::string_view name = "host.curve";
  static attribute_list save(const host::curve& own) { return {{"gain", own.gain}, {"rectifies", own.rectifies}}; }
  static result<host::curve> load(const attribute_list& saved) {
    const result<float> gain = get_attribute<float>(saved, "gain");
    const result<bool> rectifies = get_attribute<bool>(saved, "rectifies");
    if (!gain || !rectifies) return gain ? rectifies.error() : gain.error();
    return host::curve{*gain, *rectifies};
  }
};

template <> struct shape_rule<host::Dot> {
  static void apply(context<host::Dot> c) { math::matmul_shape(c); }
};
template <> struct shape_rule<host::Stack> {
  static void apply(context<host::Stack> c) { math::concat_shape(c, 0); }
};

namespace {
void apply_curve(builder c, host::curve own) {
  c.result(emit<host::Curve>(c, {c.in(0)}, {{"curve", *to_attribute(own).get<named_attributes>()}}));
}
}  // namespace

template <> struct lowering<onnx::MatMul, host::target> : becomes<host::Dot> {};

template <> struct lowering<onnx::Add, host::target> {
  static void apply(lowering_context<onnx::Add> c) {
    if (!proved(c.dims(0).back() == c.dims(1).back() && (c.rank(1) != 2 || c.dims(1)[0] == c.dims(0)[0])))
      c.unsupported({"the host broadcasts only a row"});
    c.result(emit<host::Plus>(c, {c.in(0), c.in(1)}));
  }
};

template <> struct lowering<onnx::Relu, host::target> {
  static void apply(builder c) { apply_curve(c, {1, true}); }
};

template <> struct lowering<host::Gain, host::target> {
  static void apply(lowering_context<host::Gain> c) { apply_curve(c, {c.attr<float>("gain"), false}); }
};

template <> struct lowering<onnx::Concat, host::target> {
  static void apply(lowering_context<onnx::Concat> c) {
    if (c.rank(0) != 2 || c.axis(c.integer("axis"), 2) != 0) c.unsupported({"the host stacks only rows"});
    term all = c.in(0);
    for (std::size_t k = 1; k < c.input_count(); ++k) all = emit<host::Stack>(c, {all, c.in(k)});
    c.result(all);
  }
};
}  // namespace graft

namespace host {
struct one_operation {
  static graft::expr cost(const site&) { return 1; }
};

template <> struct codegen<Dot> {
  static std::string element(const site& s) {
    return graft::concat({"dot(&", s.at(0, "r", "0"), ", &", s.at(1, "0", "c"), ", ", to_c(s.inputs[0].columns), ", ",
                          to_c(s.output.columns), ")"});
  }
  static graft::expr cost(const site& s) { return 2 * s.inputs[0].columns; }
};

template <> struct codegen<Plus> : one_operation {
  static std::string element(const site& s) { return s.at(0, "r", "c") + " + " + s.at(1, "r", "c"); }
};

template <> struct codegen<Stack> : one_operation {
  static std::string element(const site& s) {
    return graft::concat({"r < ", to_c(s.inputs[0].rows), " ? ", s.at(0, "r", "c"), " : ",
                          s.at(1, "r - " + to_c(s.inputs[0].rows), "c")});
  }
};

template <> struct codegen<Curve> : one_operation {
  static std::string element(const site& s) {
    const curve own = *graft::get_attribute<curve>(s.attributes, "curve");
    return graft::concat({own.rectifies ? s.at(0, "r", "c") + " < 0 ? 0 : " : "", graft::json(own.gain).dump(), " * ",
                          s.at(0, "r", "c")});
  }
};

// [registry]
struct sources
    : graft::registry<
          graft::family<graft::onnx::Add, graft::onnx::Concat, graft::onnx::MatMul, graft::onnx::Relu, Gain>> {};
struct own_dialect : graft::registry<graft::family<Curve, Dot, Plus, Stack>> {};

static_assert(graft::all_have<graft::lowering_to<target>::trait, sources>);
static_assert(graft::all_have<codegen, own_dialect>);

const graft::inference_table& rules() {
  return graft::table_of<graft::inference_entry, graft::registry<sources, own_dialect>>;
}
const graft::lowering_table<target>& lowerings() { return graft::table_of<graft::lowering_entry<target>, sources>; }
const graft::table<codegen_entry>& generators() { return graft::table_of<codegen_entry, own_dialect>; }
// [end]
}  // namespace host
