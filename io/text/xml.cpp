#include "io/text/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "io/text/encoding.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

class TreeBuilder {
 public:
  explicit TreeBuilder(const std::filesystem::path& file) : file_(file) {
    if (!parser_) {
      throw std::bad_alloc();
    }
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), forward<&TreeBuilder::open>, forward<&TreeBuilder::close>);
    XML_SetCharacterDataHandler(parser_.get(), forward<&TreeBuilder::add_text>);
  }

  XmlElement parse(std::string_view bytes) && {
    constexpr std::size_t block_size = std::size_t{1} << 20;
    do {
      const std::string_view block = bytes.substr(0, block_size);
      bytes.remove_prefix(block.size());
      if (XML_Parse(parser_.get(), block.data(), static_cast<int>(block.size()),
                    bytes.empty() ? 1 : 0) != XML_STATUS_OK) {
        fail();
      }
    } while (!bytes.empty());
    return std::move(document_.children.front());
  }

 private:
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
      throw InputError(file_, "is corrupt: its XML is nested too deeply");
    }
    XmlElement& element = open_.back()->children.emplace_back();
    element.name = name;
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes.emplace(attributes[0], attributes[1]);
    }
    open_.push_back(&element);
  }

  void close(const char* /*name*/) { open_.pop_back(); }

  void add_text(const char* text, int size) { open_.back()->text.append(text, size); }

  [[noreturn]] void fail() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    throw InputError(file_, fmt::format("line {}: its XML is truncated or corrupt ({})",
                                        XML_GetCurrentLineNumber(parser_.get()),
                                        XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }

  const std::filesystem::path& file_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  XmlElement document_;
  std::vector<XmlElement*> open_{&document_};
  std::exception_ptr failure_;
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

XmlElement parse_xml(const std::filesystem::path& file, std::string_view bytes) {
  return TreeBuilder(file).parse(bytes);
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
