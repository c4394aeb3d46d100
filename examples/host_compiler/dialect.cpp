// The host's operators and its attribute type. Only this file compiles a registry.
#include "dialect.hpp"
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/ops/categories.hpp>
#include <graft/serial/attributes.hpp>
#include "spelling.hpp"

namespace host {
/// `x * gain`, and no less than 0 if it `rectifies`.
struct curve {
  float gain;
  bool rectifies;
};

/// It has a definition, so it is fused as ONNX's operators are.
struct Gain : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Gain", {1}, {"x"}, {"y"}, {{"gain", 1.0}}};
};

/// The host claims it, and writes its code.
struct Curve : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Curve", {1},
                                      {"x"},  {"y"},   {graft::required("curve", graft::attribute_kind::named)}};
};
}  // namespace host

template <> struct graft::serializer<host::curve> {
  static constexpr std::string_view name = "host.curve";
  static attribute_list save(const host::curve& own) { return {{"gain", own.gain}, {"rectifies", own.rectifies}}; }
  static result<host::curve> load(const attribute_list& saved) {
    const result<float> gain = get_attribute<float>(saved, "gain");
    const result<bool> rectifies = get_attribute<bool>(saved, "rectifies");
    if (!gain || !rectifies) return gain ? rectifies.error() : gain.error();
    return host::curve{*gain, *rectifies};
  }
};

template <> struct graft::definition<host::Gain> {
  static scalar apply(definition_context<host::Gain> c) { return c.load("x") * c.real("gain"); }
};

namespace host {
template <> struct codegen<Curve> {
  static graft::result<std::string> element(const graft::attribute_list& attributes) {
    const graft::result<curve> own = graft::get_attribute<curve>(attributes, "curve");
    if (!own) return own.error();
    return graft::concat(
        {own->rectifies ? "x < 0 ? 0 : " : "", "x * ", c_real(static_cast<double>(own->gain), graft::dtype::float32)});
  }
};

struct claimed : graft::registry<graft::family<Curve>> {};
struct operators : graft::registry<claimed, graft::family<Gain>> {};

static_assert(graft::all_have<codegen, claimed>);

graft::result<graft::driver::toolchain> toolchain() {
  return graft::driver::toolchain_of<operators>().over(graft::driver::builtin_toolchain());
}
const graft::table<codegen_entry>& generators() { return graft::table_of<codegen_entry, claimed>; }
}  // namespace host
