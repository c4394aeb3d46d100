// The whole graft command, with an operator of your own.
// [command]
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/command.hpp>
#include <graft/ops/categories.hpp>

struct Halve : graft::category::pointwise {
  static constexpr graft::schema decl{"acme", "Halve", {1}, {"x"}, {"y"}};
};
struct operators : graft::registry<graft::family<Halve>> {};

int main(int count, char** words) {
  using namespace graft::driver;
  return run_command(count, words, toolchain_of<operators>().over(builtin_toolchain()));
}
// [end]
