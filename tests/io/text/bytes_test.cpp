#include <gtest/gtest.h>

#include <random>

#include "io/text/base64.hpp"
#include "io/text/binary.hpp"
#include "io/text/gzip.hpp"
#include "io/text/xml.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace std::string_view_literals;
using test::refuses;

// What `printf heat | gzip -n` gives.
constexpr std::string_view gzip_of_heat =
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xcb\x48\x4d\x2c\x01\x00\xf8\xe6\x44\xba\x04\x00\x00\x00"sv;

TEST(Gzip, ReadsEveryMemberOfAFile) {
  EXPECT_TRUE(is_gzip(gzip_of_heat));
  EXPECT_EQ(inflated("a.gz", gzip_of_heat), "heat");
  EXPECT_EQ(inflated("a.gz", std::string(gzip_of_heat).append(gzip_of_heat)), "heatheat");
}

TEST(Gzip, RefusesEveryTruncationAndAWrongChecksum) {
  for (std::size_t size = 0; size < gzip_of_heat.size(); ++size) {
    EXPECT_TRUE(
        refuses([&] { inflated("a.gz", gzip_of_heat.substr(0, size)); }, {"a.gz", "truncated"}));
  }
  std::string damaged(gzip_of_heat);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_TRUE(refuses([&] { inflated("a.gz", damaged); }, {"a.gz", "corrupt"}));
}

TEST(Gzip, UnpacksAtOnceOnlyOneSoundMemberThatFits) {
  const std::string bytes = "warm, warmer, warmest";
  std::string room(100, '\0');
  for (const DeflateWrapper wrapper : {DeflateWrapper::gzip, DeflateWrapper::zlib}) {
    std::string packed = deflated(bytes, wrapper);
    EXPECT_EQ(inflate_at_once(packed, room), bytes.size());
    EXPECT_TRUE(room.starts_with(bytes));
    EXPECT_FALSE(inflate_at_once(packed, std::span(room).first(bytes.size() - 1)));
    EXPECT_FALSE(inflate_at_once(packed + std::string(gzip_of_heat), room));
    EXPECT_FALSE(inflate_at_once(packed.substr(0, packed.size() - 1), room));
    packed.back() ^= 1;
    EXPECT_FALSE(inflate_at_once(packed, room));
  }
}

TEST(Gzip, PacksAndUnpacksPieceByPiece) {
  std::string bytes(300'000, '\0');
  std::mt19937 random(bytes.size());
  std::ranges::generate(bytes, [&] { return static_cast<char>(random() % 16); });
  for (const DeflateWrapper wrapper : {DeflateWrapper::gzip, DeflateWrapper::zlib}) {
    const std::string packed = deflated(bytes, wrapper);
    EXPECT_EQ(is_gzip(packed), wrapper == DeflateWrapper::gzip);
    EXPECT_EQ(inflated("a", packed), bytes);
    Inflater inflater("a", packed);
    std::string start(100, '\0');
    EXPECT_EQ(inflater.read(start), 100);
    EXPECT_EQ(start, bytes.substr(0, 100));
    EXPECT_EQ(inflater.finish(), bytes.size() - 100);
  }
}

TEST(Gzip, ReadsAFileBlockByBlockWhereverItsMembersEnd) {
  // Noise is stored as it is, so the first member's end passes over that of a block, byte by byte.
  constexpr std::size_t block_size = std::size_t{1} << 18;
  std::string noise(block_size, '\0');
  std::mt19937 random(noise.size());
  std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
  const std::size_t overhead = deflated(noise, DeflateWrapper::gzip).size() - noise.size();
  for (std::size_t size = block_size - overhead - 8; size < block_size - overhead + 8; ++size) {
    const std::string first = noise.substr(0, size);
    const InputFile file("a.gz", deflated(first, DeflateWrapper::gzip).append(gzip_of_heat));
    std::string room(size + 10, '\0');
    room.resize(Inflater(file).read(room));
    EXPECT_TRUE(room == first + "heat") << size;
  }
}

TEST(Base64, FollowsRfc4648AndPassesOverBlanks) {
  for (const auto& [bytes, text] : {std::pair{"", ""},
                                    {"f", "Zg=="},
                                    {"fo", "Zm8="},
                                    {"foo", "Zm9v"},
                                    {"foob", "Zm9vYg=="},
                                    {"\xfb\xff\xbf", "+/+/"}}) {
    EXPECT_EQ(encode_base64(bytes), text);
    EXPECT_EQ(decode_base64(text), bytes);
  }
  for (std::size_t place = 0; place <= 12; ++place) {
    EXPECT_EQ(decode_base64(std::string("Zm9vYmFyZg==").insert(place, "\r\n ")), "foobarf");
    EXPECT_FALSE(decode_base64(std::string("Zm9vYmFyZg==").insert(place, "\xe9")));
  }
  EXPECT_EQ(decode_base64("Zg==Zm9vYg"), "ffoob");
}

TEST(Xml, LeavesBulkyTextInTheFileWhereverItsTagLies) {
  constexpr std::size_t block_size = std::size_t{1} << 16;
  for (std::size_t blanks = block_size - 20; blanks < block_size; ++blanks) {
    const InputFile file("a.xml", "<a>" + std::string(blanks, ' ') + "<b>1 2</b><b>&lt;</b></a>");
    const XmlElement root = parse_xml(file, "b");
    ASSERT_EQ(root.children.size(), 2);
    EXPECT_EQ(root.children[0].text, "");
    EXPECT_EQ(text_of(file, root.children[0]), "1 2");
    EXPECT_EQ(text_of(file, root.children[1]), "<");
  }
}

TEST(Xml, CountsTheLinesThatItLeftUnread) {
  const InputFile file("a.xml", "<a>\n<b>1\n2\n</b>\n</c>");
  EXPECT_TRUE(refuses([&] { parse_xml(file, "b"); }, {"a.xml", "line 5"}));
}

TEST(Binary, ReadsAndWritesEitherByteOrder) {
  for (const auto& [order, bytes] : {std::pair{std::endian::big, "\xff\xfe\x3f\xc0\0\0"sv},
                                     std::pair{std::endian::little, "\xfe\xff\0\0\xc0\x3f"sv}}) {
    BinaryReader reader("a", bytes, order);
    EXPECT_EQ(reader.read<std::int16_t>(), -2);
    EXPECT_EQ(reader.read(ScalarType::float32), 1.5);
    std::string written;
    BinaryWriter writer(written, order);
    writer.write(-2, ScalarType::int16);
    writer.write(1.5F);
    EXPECT_EQ(written, bytes);
  }
}

TEST(Binary, RefusesToPassTheEnd) {
  BinaryReader reader("a.bin", "abc", std::endian::little);
  EXPECT_TRUE(refuses([&] { reader.read<float>(); }, {"a.bin", "truncated"}));
  EXPECT_TRUE(refuses([&] { reader.require(std::uint64_t{1} << 63, 2, "points"); }, {"points"}));
}

}  // namespace
}  // namespace surfheat
