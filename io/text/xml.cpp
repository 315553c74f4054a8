#include "io/text/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "core/errors.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

constexpr std::size_t read_size = std::size_t{1} << 16;

/// Where the text from `start` on ends, if it has no reference and an end tag follows. Else
/// `start`.
std::size_t end_of_plain_text(const InputFile& file, std::size_t start) {
  for (std::size_t at = start; at < file.size(); at += read_size) {
    const std::string block = file.read(at, read_size);
    const std::string_view text = std::string_view(block).substr(0, block.find('<'));
    if (text.find('&') != std::string_view::npos) {
      break;
    }
    if (text.size() < block.size()) {
      return file.read(at + text.size(), 2) == "</" ? at + text.size() : start;
    }
  }
  return start;
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const InputFile& file) : file_(file) {
    if (!parser_) {
      throw std::bad_alloc();
    }
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), forward<&TreeBuilder::open>, forward<&TreeBuilder::close>);
    XML_SetCharacterDataHandler(parser_.get(), forward<&TreeBuilder::add_text>);
  }

  XmlElement parse(std::string_view bulky) && {
    const std::string tag = fmt::format("<{}>", bulky);
    for (std::size_t at = 0; at < file_.size();) {
      const std::string block = file_.read(at, read_size);
      const std::size_t found = block.find(tag);
      // A tag that the block's end cuts through is whole in the next block.
      const std::size_t size = found != std::string::npos  ? found + tag.size()
                               : block.size() == read_size ? read_size - tag.size()
                                                           : block.size();
      feed(std::string_view(block).substr(0, size));
      at += size;
      // Only the parser knows a tag from the same letters in a comment.
      if (last_tag_end_ == fed_ && open_.back()->name == bulky) {
        open_.back()->unread_start = at;
        open_.back()->unread_size = end_of_plain_text(file_, at) - at;
        at += open_.back()->unread_size;
      }
    }
    feed({});
    return std::move(document_.children.front());
  }

 private:
  /// No bytes end the document.
  void feed(std::string_view bytes) {
    fed_ += std::ssize(bytes);
    if (XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()),
                  bytes.empty() ? 1 : 0) != XML_STATUS_OK) {
      fail();
    }
  }

  /// An exception must not pass through the C library, so it waits until that has returned.
  template <auto Handler, class... Arguments>
  static void forward(void* self, Arguments... arguments) {
    auto& builder = *static_cast<TreeBuilder*>(self);
    try {
      if (!builder.failure_) {
        (builder.*Handler)(arguments...);
      }
    } catch (...) {
      builder.failure_ = std::current_exception();
      XML_StopParser(builder.parser_.get(), XML_FALSE);
    }
  }

  void open(const char* name, const char** attributes) {
    constexpr std::size_t deepest = 64;  // Freeing the tree recurses.
    if (open_.size() > deepest) {
      throw BadInput(file_.file(),
                     fmt::format("its XML is nested too deeply: the limit is {} levels", deepest));
    }
    XmlElement& element = open_.back()->children.emplace_back();
    element.name = name;
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes.emplace(attributes[0], attributes[1]);
    }
    open_.push_back(&element);
    last_tag_end_ = XML_GetCurrentByteIndex(parser_.get()) + XML_GetCurrentByteCount(parser_.get());
  }

  void close(const char* /*name*/) { open_.pop_back(); }

  void add_text(const char* text, int size) { open_.back()->text.append(text, size); }

  /// The lines that the parser has not seen.
  std::size_t unread_lines(const XmlElement& element) const {
    std::size_t lines =
        std::ranges::count(file_.read(element.unread_start, element.unread_size), '\n');
    for (const XmlElement& child : element.children) {
      lines += unread_lines(child);
    }
    return lines;
  }

  [[noreturn]] void fail() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    throw BadInput(file_.file(),
                   fmt::format("line {}: its XML is truncated or corrupt ({})",
                               XML_GetCurrentLineNumber(parser_.get()) + unread_lines(document_),
                               XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }

  const InputFile& file_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  XmlElement document_;
  std::vector<XmlElement*> open_{&document_};
  std::exception_ptr failure_;
  /// Both count the bytes that the parser was given.
  XML_Index fed_ = 0;
  XML_Index last_tag_end_ = 0;
};

}  // namespace

std::string_view XmlElement::attribute(std::string_view key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? std::string_view{} : found->second;
}

const XmlElement& XmlElement::child(std::string_view child_name) const {
  static const XmlElement none;
  const auto found = std::ranges::find(children, child_name, &XmlElement::name);
  return found == children.end() ? none : *found;
}

XmlElement parse_xml(const InputFile& file, std::string_view bulky) {
  return TreeBuilder(file).parse(bulky);
}

std::string text_of(const InputFile& file, const XmlElement& element) {
  return element.unread_size > 0 ? file.read(element.unread_start, element.unread_size)
                                 : element.text;
}

std::string escaped_for_xml(std::string_view text) {
  std::string escaped;
  for (const char letter : as_utf8(text)) {
    if (std::string_view("<>&\"'\t\n\r").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) {
      escaped.back() = '\xBD';  // Makes it U+FFFD, the replacement character.
    }
  }
  return escaped;
}

}  // namespace surfheat
