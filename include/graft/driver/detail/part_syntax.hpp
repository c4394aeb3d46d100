// A value with a part of it, as Python writes that: `logits[:, -1:]`.
#pragma once

#include <charconv>
#include <graft/rewrite/output_part.hpp>

namespace graft::driver::detail {

/// The last dim comes first, so that dropping one does not move the others. `list` is what stands between the brackets.
inline result<std::vector<output_part>> parts_named(const std::string& output, std::size_t rank, std::string list) {
  const error misread =
      failure(error_kind::request, {"expected at most ", rank, " positions or ranges without steps as the part of ",
                                    quote(output), ", as in [:, -1:], found ", quote(list)});
  std::erase(list, ' ');
  const auto read = [](std::string_view digits, std::int64_t& number) {
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return digits.empty() || (fault == std::errc() && end == digits.data() + digits.size());
  };
  const std::size_t count = to_index(std::ranges::count(list, ',')) + 1;
  std::vector<output_part> out;
  std::size_t dim = 0;
  for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
    end = std::min(list.find(',', begin), list.size());
    const std::string_view item = std::string_view(list).substr(begin, end - begin);
    if (item == "..." && list.find("...") == begin && count <= rank + 1) {
      dim += rank + 1 - count;
      continue;
    }
    const std::size_t colon = item.find(':');
    output_part part{.output = output, .dim = dim++, .drops_dim = colon == std::string_view::npos};
    if (item.empty() || dim > rank || !read(item.substr(0, colon), part.begin) || part.begin == int64_max ||
        (!part.drops_dim && !read(item.substr(colon + 1), part.end)))
      return misread;
    if (part.drops_dim && part.begin != -1) part.end = part.begin + 1;
    if (part.begin != 0 || part.end != int64_max) out.insert(out.begin(), std::move(part));
  }
  return out;
}

}  // namespace graft::driver::detail
