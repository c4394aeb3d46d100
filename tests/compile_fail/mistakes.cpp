// Mistakes that must not compile. Each is switched on by a macro; its comment lists what the error has to say.
#include <graft/lower/lowering.hpp>
#include <graft/registry/registry.hpp>
#include <graft/slice/inferer.hpp>

using namespace graft;

struct Blur {
  static constexpr schema decl{"acme", "Blur", {1, 5}, {"x"}, {"y"}, {{"radius", 1}}};
};
struct NewBlur {
  static constexpr schema decl{"acme", "Blur", {5}, {"x"}, {"y"}};
};
struct Sharpen {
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

#ifdef MISSING_MEMBER  // Blur, the trait needs
template <> struct graft::shape_rule<Blur> {
  static void infer(context<Blur>) {}
};
const auto& rules = table_of<inference_entry, registry<family<Blur>>>;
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

#ifdef LACKS_TRAIT  // Sharpen, lacks the trait
template <> struct graft::shape_rule<Blur> {
  static void apply(context<Blur>) {}
};
static_assert(all_have<shape_rule, registry<family<Blur, Sharpen>>>);
#endif

#ifdef KIND_WITHOUT_RULE  // diagonal, needs an axis_rule
struct diagonal;
constexpr auto kind = ge_axis_kinds::with<diagonal>::find(13);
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
  static void write(wire_writer&, std::uint32_t, colour);
  static colour read(wire_reader&);
  static json to_json(colour);
  static colour from_json(const json_cursor&);
};
static_assert(sizeof(serializers<colour, float>) > 0);
#endif
