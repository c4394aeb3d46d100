// Mistakes that must not compile. Each is switched on by a macro; its comment lists what the error has to say.
#include <graft/check/contract.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/lower/lowering.hpp>
#include <graft/ops/categories.hpp>
#include <graft/registry/registry.hpp>
#include <graft/slice/inferer.hpp>

using namespace graft;

struct Blur : without_shape_rule {
  static constexpr schema decl{"acme", "Blur", {1, 5}, {"x"}, {"y"}, {{"radius", 1}}};
};
struct NewBlur {
  static constexpr schema decl{"acme", "Blur", {5}, {"x"}, {"y"}};
};
struct Sharpen : without_shape_rule {
  static constexpr schema decl{"acme", "Sharpen", {1}, {"x"}, {"y"}};
};
struct replaced : registry<family<Blur>, family<replacing<NewBlur>>> {};

#ifdef REGISTERED_TWICE  // Blur, registered twice
struct twice : registry<family<Blur, Sharpen>, family<Blur>> {};
#endif

#ifdef TWICE_IN_ONE_FAMILY  // Blur, registered twice
struct twice : registry<family<Blur, Sharpen, Blur>> {};
#endif

#ifdef OVERLAPPING_OPSETS  // Blur, NewBlur, registered twice
struct overlapping : registry<family<Blur, NewBlur>> {};
#endif

#ifdef NO_SCHEMA  // Vague, needs
struct Vague {};
struct vague : family<Vague> {};
#endif

#ifdef TWO_CATEGORIES  // Both, only one of the categories
struct Both : category::pointwise, category::elementwise {
  static constexpr schema decl{"acme", "Both", {1}, {"x"}, {"y"}};
};
const auto& rules = table_of<inference_entry, registry<family<Both>>>;
#endif

#ifdef COMPARISON_AS_BOOL  // write select(c, a, b)
expr chosen(expr a, expr b) { return a != 1 ? a : b; }
#endif

#ifdef PLAIN_DIVISION  // floor_div
expr half(expr dim) { return dim / 2; }
#endif

#ifdef TEMPORARY_ANALYSIS  // deleted
const fact& first(analysis& known) { return std::move(known)["y"]; }
#endif

#ifdef MISSING_MEMBER  // Blur, the trait needs
template <> struct graft::shape_rule<Blur> {
  static void infer(context<Blur>) {}
};
const auto& rules = table_of<inference_entry, registry<family<Blur>>>;
#endif

#ifdef DEFINITION_WITHOUT_RESULT  // Blur, a definition needs
template <> struct graft::definition<Blur> {
  static void apply(definition_context<Blur>) {}
};
const auto& rules = table_of<inference_entry, registry<family<Blur>>>;
#endif

#ifdef LOAD_OF_UNKNOWN_PORT  // Blur, no_such_input
template <> struct graft::definition<Blur> {
  static scalar apply(definition_context<Blur> c) { return c.load("image", c.index()); }
};
#endif

#ifdef WRONG_SIGNATURE  // Blur, the trait needs
template <> struct graft::slice_inferer<Blur> {
  static void apply(slice_context<Sharpen>, int) {}
};
const auto& inferers = table_of<slicing_entry, registry<family<Blur>>>;
#endif

#ifdef UNKNOWN_ATTRIBUTE  // Blur, no_such_attribute
auto read(context<Blur> c) { return c.attr<std::int64_t>("radios"); }
#endif

#ifdef WRONG_ATTRIBUTE_TYPE  // Blur, another_type
auto read(context<Blur> c) { return c.attr<float>("radius"); }
#endif

#ifdef CONTRACT_WRONG_PORT  // Blur, the contract names a port
template <> struct graft::contract<Blur> : clauses {
  static constexpr auto all = std::array{takes("picture", reals)};
};
constexpr auto entry = contract_entry::of<Blur>();
#endif

#ifdef LACKS_TRAIT  // Sharpen, lacks the trait
template <> struct graft::shape_rule<Blur> {
  static void apply(context<Blur>) {}
};
static_assert(all_have<shape_rule, registry<family<Blur, Sharpen>>>);
#endif

#ifdef REPEATED_PORT  // Odd, names a port twice
struct Odd {
  static constexpr schema decl{"acme", "Odd", {1}, {"x", "x"}, {"y"}};
};
struct odd : family<Odd> {};
#endif

#ifdef REPEATED_ATTRIBUTE  // Odd, names an attribute twice
struct Odd {
  static constexpr schema decl{"acme", "Odd", {1}, {"x"}, {"y"}, {{"k", 1}, {"k", 2}}};
};
struct odd : family<Odd> {};
#endif

#ifdef LIKE_NO_INPUT  // Odd, that the schema lacks
struct Odd {
  static constexpr schema decl{"acme", "Odd", {1}, {"x"}, {{"y", like{7}}}};
};
struct odd : family<Odd> {};
#endif

#ifdef OPSETS_BACKWARDS  // Odd, before its first
struct Odd {
  static constexpr schema decl{"acme", "Odd", {9, 3}, {"x"}, {"y"}};
};
struct odd : family<Odd> {};
#endif

#ifdef TOO_MANY_PORTS  // Odd, has room for
struct Odd {
  static constexpr schema decl{"acme", "Odd", {1}, {"x"}, {"a", "b", "c", "d", "e", "f", "g", "h", "i"}};
};
struct odd : family<Odd> {};
#endif

#ifdef UNKNOWN_INPUT  // Blur, no_such_input
auto read(context<Blur> c) { return c.dims("W"); }
#endif

#ifdef UNKNOWN_OUTPUT  // Blur, no_such_output
void write(context<Blur> c) { c.set("z", c.dims("x")); }
#endif

#ifdef READ_WITHOUT_BUILD  // Blur, needs both
template <> struct graft::lowering<Blur, ge::target> {
  static int read(context<Blur>) { return 0; }
};
const auto& lowerings = table_of<lowering_entry<ge::target>, registry<family<Blur>>>;
#endif

#ifdef NO_TARGET_HEADER  // Abs, before naming this lowering table
#include <graft/ops/onnx/unary.hpp>
const auto& lowerings = table_of<lowering_entry<ge::target>, registry<family<onnx::Abs>>>;
#endif

#ifdef WARNS_OF_NO_RULE  // Bare, no shape rule is visible
struct Bare {
  static constexpr schema decl{"acme", "Bare", {1}, {"x"}, {"y"}};
};
const auto& rules = table_of<inference_entry, registry<family<Bare>>>;
#endif

#ifdef FACT_OF_TEMPORARY  // deleted
#include <graft/driver/analysed_model.hpp>
fact first(driver::analysed_model (*open)()) { return open()["y"]; }
#endif

#ifdef COPIED_EDITOR  // graph_editor, deleted
#include <graft/rewrite/editor.hpp>
void edit(const graph_editor& editor) { graph_editor copy = editor; }
#endif

#ifdef KIND_WITHOUT_RULE  // diagonal, needs an axis_rule
struct diagonal;
constexpr auto kind = ge_axis_kinds::with<diagonal>::find(13);
#endif

#ifdef COST_WITHOUT_RESULT  // Blur, a cost_rule needs
template <> struct graft::cost_rule<Blur> {
  static void apply(cost_context<Blur>) {}
};
constexpr auto work = detail::erase_cost_rule<Blur>();
#endif

#ifdef EMITS_WRONG_PORTS  // Blur, other input ports
void build(builder c) { emit<Blur>(c, {c.in(0), c.in(1)}); }
#endif

#ifdef EMITS_WRONG_OUTPUT  // Blur, no_such_output
term build(builder c) { return emit<Blur>(c, {c.in(0)})["z"]; }
#endif

#ifdef EMITS_UNKNOWN_ATTRIBUTE  // Blur, no_such_attribute
void build(builder c) { emit<Blur>(c, {c.in(0)}, {{"radios", 2}}); }
#endif

#ifdef EMITS_WRONG_TYPE  // Blur, another_type
void build(builder c) { emit<Blur>(c, {c.in(0)}, {{"radius", 2.5}}); }
#endif

#if defined(NO_SERIALIZER) || defined(SERIALIZED_TWICE) || defined(SAME_WIRE_TAG)
#include <graft/serial/attributes.hpp>
struct colour {};
#endif

#ifdef NO_SERIALIZER  // colour, has no serializer
const attribute_value saved = to_attribute(colour());
#endif

#ifdef SERIALIZED_TWICE  // blob, registered twice
static_assert(sizeof(serializers<blob, float, blob>) > 0);
#endif

#ifdef SAME_WIRE_TAG  // colour, same wire tag
template <> struct graft::serializer<colour> {
  static constexpr wire_tag tag = serializer<float>::tag;
  static void write(detail::wire_writer&, std::uint32_t, colour);
  static colour read(detail::wire_reader&);
  static json to_json(colour);
  static colour from_json(const detail::json_cursor&);
};
static_assert(sizeof(serializers<colour, float>) > 0);
#endif

#if defined(MATCHER_ATTRIBUTE) || defined(MATCHER_PORT) || defined(MATCHER_OPERANDS) || defined(MATCHER_CAPTURE)
#include <graft/rewrite/named.hpp>
using matchers::any, matchers::op;
#endif

#ifdef MATCHER_ATTRIBUTE  // Blur, no_such_attribute
constexpr auto wide = op<Blur>().with("diameter", 3);
#endif

#ifdef MATCHER_PORT  // Blur, no_such_input
constexpr auto masked = op<Blur>().input("mask", any());
#endif

#ifdef MATCHER_OPERANDS  // Blur, more operands
constexpr auto of_two = op<Blur>(any(), any());
#endif

#ifdef MATCHER_CAPTURE  // drop_blur, no_such_name
struct drop_blur {
  static constexpr auto matcher = op<Blur>(any("x"));
  static void apply(matched<drop_blur> m) { m.replace_with(m["image"]); }
};
#endif
