// Infers a file with the built-in operators and one of your own.
#include <cstdio>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/builtin_rules.hpp>
#include <graft/registry/registry.hpp>

struct Pairs {  // makes a matrix of two columns from a list
  static constexpr graft::schema decl{"acme", "Pairs", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Pairs> {
  static void apply(context<Pairs> c) {
    const expr length = c.dims(0, 1, 1)[0];
    c.require(floor_mod(length, 2) == 0, {"expected an even length, found ", length});
    c.set(0, {floor_div(length, 2), 2});
  }
};

struct operators : graft::registry<graft::family<Pairs>> {};

int main(int count, char** words) {
  // This fails if both tables have the same operator.
  const auto rules = graft::table_of<graft::inference_entry, operators>.over(graft::driver::builtin_rules());
  if (!rules) return 1;
  const auto net = graft::driver::analyse(count > 1 ? words[1] : "model.onnx", *rules);
  std::puts(net ? to_string((*net)[net->outputs()[0]]).c_str() : net.error().message.c_str());
  return net ? 0 : 1;
}
