#include "io/image/dicom_gdcm.hpp"

#include <fmt/format.h>
#include <gdcmPixmap.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <fstream>

#include "core/errors.hpp"
#include "io/image/dicom_pixels.hpp"
#include "io/text/isolated.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

gdcm::Tag gdcm_tag(DicomTag tag) {
  return gdcm::Tag(static_cast<std::uint32_t>(tag));
}

std::string_view bytes_of_element(const gdcm::DataElement& element) {
  const gdcm::ByteValue* const value = element.GetByteValue();
  return value != nullptr ? std::string_view(value->GetPointer(), value->GetLength()) : "";
}

/// GDCM fills pixel data that ends early with zeros. This sees it ask for what is not there.
struct WatchedFile : std::filebuf {
  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    const std::streamsize got = std::filebuf::xsgetn(bytes, count);
    ran_out = got < count;
    return got;
  }

  bool ran_out = false;
};

void parse_with_gdcm(const fs::path& file, gdcm::Reader& reader) {
  WatchedFile watched;
  std::istream stream(watched.open(file, std::ios::in | std::ios::binary));
  reader.SetStream(stream);
  const gdcm::Tag last = gdcm_tag(DicomTag::pixel_data);
  const bool parsed = reader.ReadUpToTag(last);
  const bool has_pixels = reader.GetFile().GetDataSet().FindDataElement(last);
  // GDCM unpacks it on the way, so that no short read shows.
  if (has_pixels && reader.GetFile().GetHeader().GetDataSetTransferSyntax().IsEncoded()) {
    throw BadInput(file, "is in the deflated transfer syntax; convert it with gdcmconv --raw");
  }
  if (!parsed || (has_pixels && watched.ran_out)) {
    throw BadInput(file, "is truncated or corrupt: a DICOM element is cut off or malformed");
  }
}

/// Precedes an element's value.
struct ElementPlace {
  DicomTag tag{};
  /// The sequence of the top level that it lies in, if any, and in which item.
  DicomTag sequence{};
  std::uint32_t item = 0;
};

void send_elements(const gdcm::DataSet& elements, ElementPlace place, const IsolatedChild& child) {
  using enum DicomTag;
  const bool is_top_level = place.sequence == DicomTag::none;
  for (const gdcm::DataElement& element : elements.GetDES()) {
    place.tag = DicomTag{element.GetTag().GetElementTag()};
    if (element.IsEmpty() || place.tag == pixel_data ||
        (element.GetTag().IsPrivate() && !is_top_level)) {
      continue;
    }
    const std::string_view bytes = bytes_of_element(element);
    // In the implicit syntax, a sequence is bytes that start with an item's tag.
    if (!bytes.empty() && !bytes.starts_with({"\xfe\xff\x00\xe0", 4})) {
      child.send_value(place);
      child.send(element.GetTag().IsPrivate() ? "" : bytes);
    } else if (!is_top_level || place.tag == shared_groups || place.tag == per_frame_groups ||
               place.tag == detector_information || place.tag == segment_sequence) {
      const auto items = element.GetValueAsSQ();
      for (std::uint32_t i = 0; items != nullptr && i < items->GetNumberOfItems(); ++i) {
        send_elements(items->GetItem(i + 1).GetNestedDataSet(),
                      is_top_level ? ElementPlace{{}, place.tag, i} : place, child);
      }
    }
  }
}

DicomElements::Values& values_at(DicomElements& elements, const ElementPlace& place) {
  const auto item_of = [&](auto& items) -> auto& {
    items.resize(std::max<std::size_t>(items.size(), place.item + 1));
    return items[place.item];
  };
  if (place.sequence == DicomTag::per_frame_groups) {
    return item_of(elements.frames);
  }
  if (place.sequence == DicomTag::segment_sequence) {
    return item_of(elements.segments).top_level;
  }
  return place.sequence == DicomTag::none ? elements.top_level : elements.shared;
}

DicomPixelData measure_pixels(const gdcm::DataElement& element) {
  if (const gdcm::SequenceOfFragments* const fragments = element.GetSequenceOfFragments()) {
    return {.size = fragments->ComputeByteLength(), .fragments = fragments->GetNumberOfFragments()};
  }
  const std::string_view bytes = bytes_of_element(element);
  return {.size = bytes.size(), .size_without_zeros = bytes.find_last_not_of('\0') + 1};
}

std::string decompressed(const DicomElements& elements, const gdcm::DataElement& data,
                         const gdcm::TransferSyntax& syntax) {
  const FrameLayout layout = frame_layout(elements);
  const std::size_t frames = frame_count(elements);
  const auto narrow = [](int value) { return static_cast<unsigned short>(value); };
  gdcm::Pixmap pixmap;
  pixmap.SetNumberOfDimensions(frames > 1 ? 3 : 2);
  const std::array<unsigned, 3> size{narrow(layout.columns), narrow(layout.rows),
                                     static_cast<unsigned>(frames)};
  pixmap.SetDimensions(size.data());
  pixmap.SetPixelFormat(
      gdcm::PixelFormat(1, narrow(layout.bits_allocated), narrow(layout.bits_stored),
                        narrow(layout.bits_stored - 1), layout.is_signed ? 1 : 0));
  pixmap.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
  pixmap.SetTransferSyntax(syntax);
  pixmap.SetDataElement(data);

  std::string pixels(layout.bytes(frames), '\0');
  // A decoder that finds another size or depth in the data changes the pixmap to match. That of
  // JPEG makes up what is missing, and only says so.
  if (layout.bits_allocated == 1 || !syntax.IsEncapsulated() || !pixmap.GetBuffer(pixels.data()) ||
      pixmap.GetBufferLength() != pixels.size() || pixmap.GetColumns() != size[0] ||
      IsolatedChild::printed().find("Corrupt JPEG") != std::string::npos) {
    throw BadInput(elements.file,
                   fmt::format("its compressed pixels (transfer syntax {:.64}) are corrupt, or "
                               "of a kind that GDCM cannot decode",
                               elements.text(DicomTag::transfer_syntax)));
  }
  return pixels;
}

std::string stored_frames(const DicomElements& elements) {
  gdcm::Reader reader;
  parse_with_gdcm(elements.file, reader);
  const gdcm::File& parsed = reader.GetFile();
  const gdcm::TransferSyntax syntax = parsed.GetHeader().GetDataSetTransferSyntax();
  const gdcm::DataElement& data =
      parsed.GetDataSet().GetDataElement(gdcm_tag(DicomTag::pixel_data));
  if (data.GetSequenceOfFragments() != nullptr) {
    return decompressed(elements, data, syntax);
  }
  const FrameLayout layout = frame_layout(elements);
  std::string pixels(bytes_of_element(data));
  pixels.resize(layout.bytes(frame_count(elements)));
  // GDCM has turned each word of 16 bits, which leaves the halves of a wider pixel to change
  // places.
  if (syntax == gdcm::TransferSyntax::ExplicitVRBigEndian && layout.bits_allocated == 32) {
    for (std::size_t at = 0; at < pixels.size(); at += 4) {
      std::swap_ranges(&pixels[at], &pixels[at + 2], &pixels[at + 2]);
    }
  }
  return pixels;
}

}  // namespace

std::vector<DicomElements> read_dicom_elements(std::span<const fs::path> files) {
  std::vector<DicomElements> all(files.size());
  const auto read = [&](std::size_t i, const IsolatedChild& child) {
    IsolatedChild::limit_memory_for(files[i]);
    gdcm::Reader reader;
    parse_with_gdcm(files[i], reader);
    const gdcm::DataSet& elements = reader.GetFile().GetDataSet();
    child.send_value(measure_pixels(elements.GetDataElement(gdcm_tag(DicomTag::pixel_data))));
    send_elements(reader.GetFile().GetHeader(), {}, child);
    send_elements(elements, {}, child);
  };
  read_isolated(files, "DICOM", read, [&](std::size_t i, IsolatedParts parts) {
    all[i] = {files[i], value_in<DicomPixelData>(parts[0])};
    for (std::size_t at = 1; at < parts.size(); at += 2) {
      const auto place = value_in<ElementPlace>(parts[at]);
      values_at(all[i], place).emplace(place.tag, parts[at + 1]);
    }
  });
  return all;
}

void read_dicom_frames(std::span<const DicomElements> files,
                       const std::function<void(std::size_t, std::string_view)>& use) {
  std::vector<fs::path> paths(files.size());
  std::ranges::transform(files, paths.begin(), &DicomElements::file);
  const auto read = [&](std::size_t i, const IsolatedChild& child) {
    std::string pixels = stored_frames(files[i]);
    drop_unused_bits(pixels, frame_layout(files[i]));
    child.send(pixels);
  };
  read_isolated(paths, "DICOM", read,
                [&](std::size_t i, IsolatedParts parts) { use(i, parts[0]); });
}

}  // namespace surfheat
