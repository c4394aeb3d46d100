// The graft command.
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/command.hpp>

int main(int count, char** words) {
  using namespace graft::driver;
  return run_command(count, words, builtin_toolchain(), on_success::exit);
}
