// A struct of your own as an attribute.
#include <cstdio>
#include <graft/serial/attributes.hpp>

// [serializer]
struct quantization {
  float scale;
  std::int64_t zero_point;
};

template <> struct graft::serializer<quantization> {
  static constexpr std::string_view name = "acme.quantization";

  static attribute_list save(const quantization& q) { return {{"scale", q.scale}, {"zero_point", q.zero_point}}; }

  static result<quantization> load(const attribute_list& saved) {
    const auto* scale = saved.get<float>("scale");
    const auto* zero_point = saved.get<std::int64_t>("zero_point");
    if (scale == nullptr || zero_point == nullptr) return failure({"expected a scale and a zero point"});
    return quantization{*scale, *zero_point};
  }
};

static_assert(graft::ge_serializers::with<quantization>::contains<quantization>);
// [end]

int main() {
  // [use]
  graft::attribute_list attributes;
  attributes.set("input", graft::to_attribute(quantization{0.5F, 128}));
  const graft::result<quantization> q = graft::get_attribute<quantization>(attributes, "input");
  // [end]
  const auto stored = graft::attribute_from_wire("input", graft::blob(*graft::attribute_to_wire(attributes[0].value)));
  const auto loaded = graft::get_attribute<quantization>({*stored}, "input");
  std::puts(graft::attribute_to_json(*stored)->dump().c_str());
  return q && loaded && loaded->zero_point == 128 ? 0 : 1;
}
