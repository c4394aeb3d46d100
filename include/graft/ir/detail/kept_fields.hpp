// Looking into the protobuf fields of a `residue`. The readers of serial/ throw, which the passes must not.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graft::detail {

struct kept_field {
  std::uint64_t number = 0;
  std::string_view whole, contents;  // the contents of a string or a message
};

[[nodiscard]] inline std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) break;
  }
  return value;
}

/// A damaged message gives some fields, whose `whole` parts still add up to it.
[[nodiscard]] inline std::vector<kept_field> fields_of(std::string_view message) {
  enum wire_type : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2 };
  std::vector<kept_field> out;
  while (!message.empty()) {
    const std::string_view start = message;
    const std::uint64_t tag = take_varint(message), type = tag % 8;
    const std::uint64_t number = type == varint || type == delimited ? take_varint(message) : type == fixed64 ? 8 : 4;
    const std::string_view contents = message.substr(0, type == varint ? 0 : number);
    message.remove_prefix(contents.size());
    out.push_back({tag / 8, start.substr(0, start.size() - message.size()), type == delimited ? contents : ""});
  }
  return out;
}

[[nodiscard]] inline std::vector<std::string_view> contents_of(std::string_view message, std::uint64_t number) {
  std::vector<std::string_view> out;
  for (const kept_field& field : fields_of(message))
    if (field.number == number) out.push_back(field.contents);
  return out;
}

[[nodiscard]] inline std::string_view text_of(std::string_view message, std::uint64_t number) {
  const std::vector<std::string_view> all = contents_of(message, number);
  return all.empty() ? "" : all.back();
}

[[nodiscard]] inline std::string delimited_field(std::uint64_t number, std::string_view contents) {
  std::string out;
  for (std::uint64_t value : {number * 8 + 2, std::uint64_t{contents.size()}}) {
    for (; value >= 128; value /= 128) out.push_back(static_cast<char>(value % 128 + 128));
    out.push_back(static_cast<char>(value));
  }
  return out.append(contents);
}

}  // namespace graft::detail
