// The protobuf wire format, on protozero. Faults are thrown, and turned into values by `catch_faults` at each entry
// point.
#pragma once

#include <graft/ir/tensor.hpp>
#include <graft/support/limits.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <protozero/varint.hpp>

namespace graft::detail {

/// Runs `work`, which returns a `T` or throws an `error`.
template <class T, std::invocable Work> result<T> catch_faults(Work work) {
  try {
    if constexpr (std::is_void_v<T>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const error& fault) {
    return fault;
  } catch (const std::bad_alloc&) {
    return failure(error_kind::file, {"out of memory"});
  }
}

/// The value of `outcome`, or its error thrown.
template <class T> T or_throw(result<T> outcome) {
  if (!outcome) throw error(outcome.error());
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

/// Reads the fields of one message, borrowing from the file.
class wire_reader {
 public:
  using type = protozero::pbf_wire_type;

  /// `file` must outlive the reader. `message` lies inside it.
  wire_reader(const blob& file, std::string_view message, std::size_t depth = 0)
      : file_(&file), start_(message.data()), at_(start_), end_(start_ + message.size()), depth_(depth) {}
  explicit wire_reader(const blob& file) : wire_reader(file, file.view()) {}

  [[nodiscard]] bool next() {
    start_ = at_;
    if (at_ == end_) return false;
    read_tag();
    if (is(group_end)) fail({"not a protobuf field"});
    return true;
  }

  [[nodiscard]] std::uint32_t field() const { return field_; }
  [[nodiscard]] bool is(type wanted) const { return type_ == wanted; }

  std::int64_t integer() {
    expect(type::varint);
    return static_cast<std::int64_t>(varint());
  }

  float real() {
    expect(type::fixed32);
    return read_element<float>(take(sizeof(float)), 0);
  }

  std::string_view text() {
    expect(type::length_delimited);
    return take(varint());
  }

  /// The bytes of a repeated number of `fixed` type, whether or not it is packed.
  std::string_view fixed_numbers(type fixed) {
    const std::size_t width = fixed == type::fixed32 ? 4 : 8;
    const std::string_view numbers = is(fixed) ? take(width) : text();
    if (numbers.size() % width != 0) fail({"field ", field(), " ends inside a number"});
    return numbers;
  }

  blob bytes() { return file_->share(text()); }
  wire_reader message() { return {*file_, text(), depth_}; }
  /// A message of a kind that may contain itself.
  wire_reader nested() {
    if (depth_ >= limits::nesting) fail({"nested more than ", limits::nesting, " deep"});
    return {*file_, text(), depth_ + 1};
  }

  /// Appends a repeated number, whether or not it is packed.
  void integers(std::vector<std::int64_t>& out) {
    if (!is(type::length_delimited)) return out.push_back(integer());
    for (wire_reader packed = message(); packed.at_ != packed.end_;)
      out.push_back(static_cast<std::int64_t>(packed.varint()));
  }

  void reals(std::vector<float>& out) {
    const std::string_view numbers = fixed_numbers(type::fixed32);
    for (std::size_t k = 0; k < numbers.size() / sizeof(float); ++k) out.push_back(read_element<float>(numbers, k));
  }

  /// Passes over the field, and returns it whole.
  std::string_view skip() {
    if (is(group_start))
      skip_group();
    else
      skip_value();
    return consumed();
  }

  /// The field that has just been read, with its tag.
  [[nodiscard]] std::string_view consumed() const { return {start_, at_}; }

  [[noreturn, gnu::cold, gnu::noinline]] void fail(text_parts what) const {
    throw failure(error_kind::file, {"at byte ", start_ - file_->view().data(), ": ", concat(what)});
  }

 private:
  friend class merged_message;

  // protozero's own reader refuses groups, which protobuf has to carry as it does any unknown field.
  static constexpr type group_start{3}, group_end{4};

  void expect(type wanted) const {
    if (!is(wanted)) fail({"field ", field(), " has the wrong wire type"});
  }

  [[noreturn, gnu::cold]] void fail_at_end() const {
    fail({"a field runs past the end; the file is truncated or damaged"});
  }

  std::uint64_t varint() {
    if (at_ != end_ && static_cast<unsigned char>(*at_) < 0x80) return static_cast<unsigned char>(*at_++);
    return long_varint();
  }

  [[gnu::noinline]] std::uint64_t long_varint() {
    try {
      return protozero::decode_varint(&at_, end_);
    } catch (const protozero::end_of_buffer_exception&) {
      fail_at_end();
    } catch (const protozero::exception&) {
      fail({"not a protobuf field"});
    }
  }

  std::string_view take(std::uint64_t size) {
    if (size > to_index(end_ - at_)) fail_at_end();
    return {std::exchange(at_, at_ + size), size};
  }

  void read_tag() {
    const auto tag = static_cast<std::uint32_t>(varint());
    field_ = tag >> 3U;
    type_ = static_cast<type>(tag & 7U);
    if (field_ == 0 || type_ > type::fixed32) fail({"not a protobuf field"});
  }

  void skip_value() {
    if (is(type::length_delimited))
      take(varint());
    else if (is(type::varint))
      varint();
    else
      take(is(type::fixed32) ? 4 : 8);
  }

  [[gnu::cold, gnu::noinline]] void skip_group() {
    for (std::vector<std::uint32_t> open{field_}; !open.empty();) {
      if (open.size() > limits::nesting) fail({"nested more than ", limits::nesting, " deep"});
      read_tag();
      if (is(group_start))
        open.push_back(field_);
      else if (!is(group_end))
        skip_value();
      else if (open.back() == field_)
        open.pop_back();
      else
        fail({"not a protobuf field"});
    }
  }

  const blob* file_;
  const char *start_, *at_, *end_;  // of the field, of what is unread, and of the message
  std::size_t depth_;
  std::uint32_t field_ = 0;
  type type_ = type::unknown;
};

/// A field that holds one message. Where a file repeats it, protobuf reads the parts as if they were joined.
class merged_message {
 public:
  void add(const wire_reader& part) {
    if (!first_) {
      first_ = part;
      return;
    }
    if (!joined_) joined_ = std::make_unique<joined>(joined{{first_->at_, first_->end_}});
    joined_->parts.append(part.at_, part.end_);
  }

  explicit operator bool() const { return first_.has_value(); }

  /// Call it once, after the last part. This object has to outlive the reader.
  [[nodiscard]] wire_reader reader() {
    if (!joined_) return *first_;
    joined_->whole = blob(std::move(joined_->parts));
    return {joined_->whole, joined_->whole.view(), first_->depth_};
  }

 private:
  struct joined {
    std::string parts;
    blob whole{};
  };

  std::optional<wire_reader> first_;
  std::unique_ptr<joined> joined_;
};

/// The most that protobuf libraries read in one message.
inline constexpr std::size_t largest_message = 0x7fffffff;

/// Writes fields in the order of the calls. Unlike protozero's own submessages, an empty one is kept.
class wire_writer {
 public:
  void integer(std::uint32_t field, std::int64_t value) { protozero::pbf_writer(out_).add_int64(field, value); }
  void real(std::uint32_t field, float value) { protozero::pbf_writer(out_).add_float(field, value); }
  void wide_real(std::uint32_t field, double value) { protozero::pbf_writer(out_).add_double(field, value); }
  void text(std::uint32_t field, std::string_view value) {
    check_size(value.size());
    // One append for the tag and the length, where protozero would make one for each byte.
    std::array<char, std::size_t{2} * protozero::max_varint_length> head{};
    int size = protozero::add_varint_to_buffer(head.data(), (field << 3U) | 2U);
    size += protozero::add_varint_to_buffer(head.data() + size, value.size());
    out_.append(head.data(), to_index(size)).append(value);
  }
  /// Many bytes are not copied, but become a part of their own.
  void borrowed(std::uint32_t field, const blob& value) {
    if (value.size() < many_bytes) return text(field, value.view());
    message(field, [&] { add_part(value); });
  }
  void text_if_any(std::uint32_t field, std::string_view value) {
    if (!value.empty()) text(field, value);
  }
  void packed(std::uint32_t field, std::span<const std::int64_t> values) {
    protozero::pbf_writer(out_).add_packed_int64(field, values.begin(), values.end());
  }
  void packed(std::uint32_t field, std::span<const float> values) {
    protozero::pbf_writer(out_).add_packed_float(field, values.begin(), values.end());
  }
  void raw(std::string_view fields) { out_ += fields; }

  template <std::invocable Body> void message(std::uint32_t field, Body body) {
    protozero::write_varint(std::back_inserter(out_), (field << 3U) | 2U);
    out_ += '\0';  // room for the length of a short message, as most are
    const std::size_t start = out_.size(), earlier = size(), first_borrowed = borrowed_.size();
    body();
    check_size(0);
    std::array<char, protozero::max_varint_length> length{};
    const auto more = to_index(protozero::add_varint_to_buffer(length.data(), size() - earlier)) - 1;
    out_[start - 1] = length[0];
    if (more == 0) return;
    out_.insert(start, &length[1], more);
    for (std::size_t k = first_borrowed; k < borrowed_.size(); ++k) borrowed_[k].first += more;
  }

  /// A message for each item. They are set aside in parts, so that no one buffer grows to the size of the file.
  template <class Item, std::invocable<const Item&> Body>
  void messages(std::uint32_t field, const std::vector<Item>& items, Body body) {
    const std::size_t first = out_.size();
    for (const Item& item : items) {
      message(field, [&] { body(item); });
      const std::size_t start = borrowed_.empty() ? first : std::max(first, borrowed_.back().first);
      if (out_.size() - start < many_bytes) continue;
      const blob part(out_.substr(start));
      out_.resize(start);
      add_part(part);
    }
  }

  [[nodiscard]] std::string finish() && {
    if (borrowed_.empty()) return std::move(out_);
    std::string all;
    all.reserve(size());
    for (const blob& part : std::move(*this).parts()) all += part.view();
    return all;
  }

  /// The same bytes, for a caller that can write them one part after the other.
  [[nodiscard]] std::vector<blob> parts() && {
    const blob own(std::move(out_));
    std::vector<blob> out;
    std::size_t done = 0;
    for (const auto& [place, bytes] : borrowed_) {
      out.insert(out.end(), {own.share(own.view().substr(done, place - done)), bytes});
      done = place;
    }
    out.push_back(own.share(own.view().substr(done)));
    return out;
  }

 private:
  static constexpr std::size_t many_bytes = 1 << 16;

  void add_part(const blob& bytes) {
    borrowed_.emplace_back(out_.size(), bytes);
    borrowed_size_ += bytes.size();
  }
  [[nodiscard]] std::size_t size() const { return out_.size() + borrowed_size_; }
  void check_size(std::size_t more) const {
    if (size() + more > largest_message)
      throw failure(error_kind::file, {"the model is larger than protobuf's limit of 2 GB"});
  }

  std::string out_;
  std::vector<std::pair<std::size_t, blob>> borrowed_;  // each with its place in `out_`
  std::size_t borrowed_size_ = 0;
};

}  // namespace graft::detail
