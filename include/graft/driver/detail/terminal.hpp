// What the command says on standard error.
#pragma once

#include <chrono>
#include <cstdio>
#include <graft/support/os.hpp>
#include <graft/support/progress.hpp>
#include <graft/support/text.hpp>
#include <vector>

namespace graft::driver::detail {

inline void say(text_parts message) { (void)std::fputs(concat({"graft: ", concat(message), "\n"}).c_str(), stderr); }

inline void show_warnings(const std::vector<std::string>& warnings) {
  constexpr std::size_t most_shown = 20;
  for (std::size_t k = 0; k < std::min(warnings.size(), most_shown); ++k) say({"warning: ", warnings[k]});
  if (warnings.size() > most_shown) say({"warning: and ", warnings.size() - most_shown, " more"});
}

/// One line that is rewritten as long work goes on. Short work, and a standard error that is no terminal, get none.
class progress_line final : public progress_monitor {
 public:
  bool goes_on(std::string_view stage, std::size_t done, std::size_t total) override {
    if (is_terminal_ && clock::now() >= due_) {
      due_ = clock::now() + std::chrono::milliseconds(200);
      const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(clock::now() - start_).count();
      show(concat({"graft: ", seconds, " s, ", stage, total > 0 ? concat({" (", 100 * done / total, "%)"}) : ""}));
    }
    return true;
  }

  void erase() {
    if (width_ > 0) show("");
  }

 private:
  using clock = std::chrono::steady_clock;

  void show(std::string line) {
    const std::size_t before = std::exchange(width_, line.size());
    line.resize(std::max(before, width_), ' ');
    (void)std::fputs((line + "\r").c_str(), stderr);
  }

  bool is_terminal_ = graft::detail::os::is_terminal(stderr);
  clock::time_point start_ = clock::now(), due_ = start_ + std::chrono::seconds(2);
  std::size_t width_ = 0;
};

}  // namespace graft::driver::detail
