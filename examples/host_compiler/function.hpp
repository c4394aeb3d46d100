// The names and the parameters of one C function. Everything is numbered as it comes, so equal nests give equal text.
#pragma once

#include "address.hpp"

namespace host {

/// A buffer, or else some bytes of the weights.
struct pointer_argument {
  graft::dtype type;
  graft::buffer_id buffer = graft::buffer_id::none;
  std::size_t weights_offset = 0;
  bool is_written = false;
};

class c_function {
 public:
  [[nodiscard]] std::string fresh(const char* stem) { return graft::concat({stem, names_++}); }
  [[nodiscard]] std::string index(graft::expr which);
  [[nodiscard]] std::string pointer(const pointer_argument& wanted);
  /// Whatever depends on no index is a parameter, which the size program computes.
  [[nodiscard]] std::string formula(graft::expr wanted);
  [[nodiscard]] std::string formula(const linear_form& wanted);
  [[nodiscard]] std::string parameters() const;

  std::vector<pointer_argument> pointers;
  std::vector<graft::expr> sizes;
  std::string body;
  bool may_fail = false;  // on an index or a divisor that came from the data

 private:
  [[nodiscard]] std::string size(graft::expr wanted);
  [[nodiscard]] std::string compound(graft::expr wanted);

  std::unordered_map<graft::expr, std::string> indices_;
  std::size_t names_ = 0;
};

}  // namespace host
