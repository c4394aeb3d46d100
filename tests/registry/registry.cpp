#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/registry/registry.hpp>

using namespace graft;

namespace {
struct OldBlur : without_shape_rule {
  static constexpr schema decl{"acme", "Blur", {1, 4}, {"x"}, {"y"}};
};
struct Blur : without_shape_rule {
  static constexpr schema decl{"acme", "Blur", {5}, {"x"}, {"y"}};
};
struct PatchedBlur : without_shape_rule {
  static constexpr schema decl{"acme", "Blur", {7, 8}, {"x"}, {"y"}};
};
struct OwnRelu : without_shape_rule {
  static constexpr schema decl{"", "Relu", {14}, {"x"}, {"y"}};
};
struct blurs : registry<family<OldBlur, Blur>> {};
struct patched_blurs : registry<blurs, family<replacing<PatchedBlur>>> {};
static_assert(blurs::contains<Blur> && !blurs::contains<PatchedBlur> && patched_blurs::contains<PatchedBlur>);
}  // namespace

TEST_CASE("an operator is found by domain, name and opset, and a replacement covers only its own opsets") {
  const inference_table& rules = table_of<inference_entry, patched_blurs>;
  CHECK(rules.find("acme", "Blur", 4).decl == &OldBlur::decl);
  CHECK(rules.find("acme", "Blur", 7).decl == &PatchedBlur::decl);
  CHECK(rules.find("acme", "Blur", 99).decl == &Blur::decl);
  CHECK(!rules.find("acme", "Blur", 0));
  CHECK(!rules.find("", "Blur", 5));
}

TEST_CASE("a table lies over the built-in one, and replaces an entry only by saying so") {
  CHECK(table_of<inference_entry, registry<family<OwnRelu>>>.over(driver::builtin_rules()).error().message ==
        "Relu is already registered for opsets 1+; use graft::replacing<Op> to replace it");
  const auto both = table_of<inference_entry, registry<family<replacing<OwnRelu>>>>.over(driver::builtin_rules());
  REQUIRE(both);
  CHECK(both->find("", "Relu", 14).decl == &OwnRelu::decl);
  CHECK(both->find("", "Relu", 13).decl == driver::builtin_rules().find("", "Relu", 13).decl);
}
