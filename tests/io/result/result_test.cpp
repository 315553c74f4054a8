#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <limits>
#include <thread>

#include "io/hdf5/reading.hpp"
#include "io/hdf5/writing.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/result/result_writer.hpp"
#include "io/result/writer_thread.hpp"
#include "io/text/files.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using enum ResultFormat;
using test::mentions;
using test::refuses;
using test::ScratchFolder;
using Values = std::vector<double>;

/// It breaks XML, an HDF5 path and a virtual dataset's source, unless it is treated as text.
const std::string awkward_name = "time_to:85 <a/b> & \"100%\" \u00b0C";

Surface sphere_with_arrays(int subdivisions = 1) {
  Surface surface{make_sphere(subdivisions)};
  surface.point_arrays = {{"vertex_area", Values(surface.mesh.points.size(), 0.25)}};
  surface.cell_arrays = {
      {"a/b", Values(2 * surface.mesh.triangles.size(), -7), 2, ScalarType::int16}};
  surface.groups = {{"tip", {1, 5}, {{0, 3}}}};
  surface.space = Space::ras;
  surface.unit = LengthUnit::um;
  return surface;
}

/// Needs every digit of a double, and differs between all frames, fields and vertices.
Values field_at(const Surface& surface, int frame, int field = 0) {
  Values values(surface.mesh.points.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = std::sqrt(2.0 + static_cast<double>(i)) + 1e3 * frame + 1e6 * field;
  }
  return values;
}

double time_at(int frame) {
  return frame / 3.0;
}

void write_result(const fs::path& folder, const std::vector<ResultFormat>& formats, int frames) {
  const Surface surface = sphere_with_arrays();
  const auto writer = open_result(folder, surface, {"temperature", awkward_name}, formats);
  for (int frame = 0; frame < frames; ++frame) {
    writer->append(time_at(frame), {field_at(surface, frame), field_at(surface, frame, 1)});
  }
  writer->finish();
}

Values read_all(const H5::H5File& file, const std::string& path) {
  const H5::DataSet dataset = file.openDataSet(path);
  return hdf5::read_rows(dataset, 0, hdf5::rows_of(dataset));
}

std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    names.push_back(file.lexically_relative(folder).string());
  }
  std::ranges::sort(names);
  return names;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

/// Stands in for a full disk: while it lives, no file can grow past the limit.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  rlimit old_limit_{};
  void (*old_handler_)(int);
};

/// The message of the failure, which must be silent and must not blame the input.
template <class Action>
std::string failure_under_limit(rlim_t bytes, const Action& action) {
  std::string message = "nothing failed";
  testing::internal::CaptureStderr();
  try {
    const FileSizeLimit limit(bytes);
    action();
  } catch (const BadInput&) {
    message = "the input was blamed";
  } catch (const std::runtime_error& error) {
    message = error.what();
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  return message;
}

TEST(ResultLayout, IsWhatVtkNeedsToPlayIt) {
  const ScratchFolder folder;
  write_result(folder.path(), {vtkhdf}, 3);
  const auto file = hdf5::open_file(folder / "result.vtkhdf");
  EXPECT_EQ(hdf5::integer_attribute(file, "format_version"), 1);
  EXPECT_EQ(hdf5::text_attribute(file.openGroup("VTKHDF"), "Type"), "PolyData");
  EXPECT_EQ(hdf5::integer_attribute(file.openGroup("VTKHDF"), "Version"), 2);
  EXPECT_EQ(hdf5::integer_attribute(file.openGroup("VTKHDF/Steps"), "NSteps"), 3);
  const std::vector<std::pair<std::string, Values>> tables{
      {"NumberOfPoints", {42}},
      {"Polygons/NumberOfCells", {80}},
      {"Polygons/NumberOfConnectivityIds", {240}},
      {"Vertices/NumberOfCells", {0}},
      {"Lines/Connectivity", {}},
      {"Strips/Offsets", {0}},
      {"PointData/vertex_area", Values(42, 0.25)},
      {"Steps/Values", {0, 1 / 3.0, 2 / 3.0}},
      {"Steps/PartOffsets", {0, 0, 0}},
      {"Steps/NumberOfParts", {1, 1, 1}},
      {"Steps/PointOffsets", {0, 0, 0}},
      {"Steps/CellOffsets", Values(12, 0)},
      {"Steps/ConnectivityIdOffsets", Values(12, 0)},
      {"Steps/PointDataOffsets/temperature", {0, 42, 84}},
      {"Steps/PointDataOffsets/vertex_area", {0, 0, 0}},
      {"Steps/CellDataOffsets/a_b", {0, 0, 0}}};
  for (const auto& [path, expected] : tables) {
    EXPECT_EQ(read_all(file, "VTKHDF/" + path), expected) << path;
  }
  EXPECT_EQ(hdf5::type_of(file.openDataSet("VTKHDF/PointData/temperature")), ScalarType::float64);
  EXPECT_EQ(hdf5::type_of(file.openDataSet("VTKHDF/Polygons/Connectivity")), ScalarType::int64);
}

TEST(ResultLayout, XdmfPointsToEachFrameEvenAfterTheFolderMoves) {
  const ScratchFolder folder;
  fs::create_directory(folder / "before");
  write_result(folder / "before", {xdmf}, 3);
  fs::rename(folder / "before", folder / "after");
  const std::string index = read_bytes(folder / "after/result.xdmf");
  const auto file = hdf5::open_file(folder / "after/result.vtkhdf");
  std::size_t at = 0;
  for (int frame = 0; frame < 3; ++frame) {
    at = index.find("time_to:85 &#60;a/b&#62; &#38; &#34;100%&#34; \u00b0C", at);
    at = index.find(">result.vtkhdf:", at) + 15;
    EXPECT_EQ(read_all(file, index.substr(at, index.find('<', at) - at)),
              field_at(sphere_with_arrays(), frame, 1));
  }
}

// Three levels of each index, by the library's own reading.
TEST(ResultLayout, HoldsThousandsOfFramesAcrossRestarts) {
  const ScratchFolder folder;
  const Surface surface{make_sphere(0)};
  Continuation continuation{Values(4200)};
  for (const int end : {0, 1, 64, 65, 4096, 4200}) {
    const auto writer = open_result(folder.path(), surface, {"T", "U"}, {vtkhdf}, continuation);
    for (auto frame = static_cast<int>(continuation.next_frame); frame < end; ++frame) {
      writer->append(time_at(frame), {field_at(surface, frame), field_at(surface, frame, 1)});
    }
    continuation.next_frame = end / 2;
    continuation.synced_frames = std::max(end - 70, 0);
    EXPECT_EQ(frames_held(folder.path(), {vtkhdf}, continuation).at(0), end);
  }
  const auto file = hdf5::open_file(folder / "result.vtkhdf");
  const Values times = read_all(file, "VTKHDF/Steps/Values");
  const H5::DataSet field = file.openDataSet("VTKHDF/PointData/U");
  const std::vector<std::string> views = hdf5::names_in(file.openGroup("XDMF/Frames"));
  ASSERT_EQ(views.size(), 2 * 4200);
  for (int frame = 0; frame < 4200; ++frame) {
    ASSERT_EQ(times.at(frame), time_at(frame));
    ASSERT_EQ(hdf5::read_rows(field, std::int64_t{12} * frame, 12), field_at(surface, frame, 1));
    ASSERT_EQ(read_all(file, "XDMF/Frames/" + views[2 * frame + 1]), field_at(surface, frame, 1));
  }
}

TEST(ResultLayout, AFrameThatIsCountedButNotLinkedIsWrittenAgain) {
  const ScratchFolder folder;
  const fs::path file = folder / "result.vtkhdf";
  write_result(folder.path(), {vtkhdf}, 64);
  const std::string before = read_bytes(file);
  write_result(folder.path(), {vtkhdf}, 65);
  const std::string after = read_bytes(file);
  // All that is new has been written, but the nodes of the indices do not count it yet.
  std::string cut = after;
  for (std::size_t at = before.find("TREE"); at != before.npos; at = before.find("TREE", at + 1)) {
    cut.replace(at, 24, before, at, 24);
  }
  ASSERT_NE(cut, after);
  write_bytes(file, cut);
  const Surface surface = sphere_with_arrays();
  open_result(folder.path(), surface, {"temperature", awkward_name}, {vtkhdf},
              Continuation{Values(65), 64, 64})
      ->append(time_at(64), {field_at(surface, 64), field_at(surface, 64, 1)});
  EXPECT_TRUE(read_bytes(file) == after);
}

TEST(ResultLayout, StoresEachValueOnce) {
  const ScratchFolder folder;
  const Surface surface = sphere_with_arrays(5);
  const auto writer = open_result(folder.path(), surface, {"temperature"}, {vtkhdf, xdmf});
  for (int frame = 0; frame < 20; ++frame) {
    writer->append(frame, {field_at(surface, frame)});
  }
  writer->finish();
  const std::size_t data =
      surface.mesh.points.size() * 8 * (3 + 1 + 20) + surface.mesh.triangles.size() * (32 + 4);
  // Headers, indices and the tables' first chunks take about 90 kB.
  EXPECT_LT(fs::file_size(folder / "result.vtkhdf"), data + 120'000);
}

class EachFormat : public testing::TestWithParam<ResultFormat> {
 protected:
  fs::path file() const {
    return folder / ("result." + std::string(names_of(GetParam())[static_cast<int>(GetParam())]));
  }

  ScratchFolder folder;
};

INSTANTIATE_TEST_SUITE_P(Result, EachFormat, testing::Values(vtkhdf, xdmf, pvd));

TEST_P(EachFormat, ReadsBackExactly) {
  write_result(folder.path(), {GetParam()}, 3);
  const Surface original = sphere_with_arrays();
  for (const fs::path& path : {folder.path(), file()}) {
    ASSERT_TRUE(is_result(path));
    const ResultReader reader(path);
    EXPECT_EQ(reader.format_version(), 1);
    EXPECT_EQ(reader.times(), (Values{time_at(0), time_at(1), time_at(2)}));
    EXPECT_EQ(reader.field_names(), (std::vector<std::string>{"temperature", awkward_name}));
    const Surface frame = reader.frame(2);
    EXPECT_EQ(frame.mesh.points, original.mesh.points);
    EXPECT_EQ(frame.mesh.triangles, original.mesh.triangles);
    ASSERT_EQ(frame.point_arrays.size(), 3);
    EXPECT_EQ(frame.point_arrays[0].values, field_at(original, 2));
    EXPECT_EQ(frame.point_arrays[1].name, awkward_name);
    EXPECT_EQ(frame.point_arrays[1].values, field_at(original, 2, 1));
    EXPECT_EQ(frame.point_arrays[2].values, original.point_arrays[0].values);
    EXPECT_EQ(frame.cell_arrays.at(0).name, "a/b");
    EXPECT_EQ(frame.cell_arrays.at(0).values, original.cell_arrays[0].values);
    EXPECT_EQ(frame.groups.at(0).edges, original.groups[0].edges);
    EXPECT_EQ(frame.space, Space::ras);
    EXPECT_EQ(frame.unit, LengthUnit::um);
    EXPECT_TRUE(refuses([&] { reader.frame(3); }, {"no frame 3"}));
    EXPECT_EQ(reader.field(1, awkward_name).values, field_at(original, 1, 1));
    EXPECT_EQ(reader.field(1, "vertex_area").values, original.point_arrays[0].values);
    EXPECT_TRUE(refuses([&] { reader.field(1, "heat"); }, {"no field \"heat\"", "temperature"}));
  }
}

TEST_P(EachFormat, HeatFluxIsAVector) {
  const Surface surface = sphere_with_arrays();
  const auto flux_at = [&](int frame) {
    Values flux;
    for (const Vec3& point : surface.mesh.points) {
      flux.insert(flux.end(), {point.x + frame, point.y, point.z});
    }
    return flux;
  };
  const auto writer =
      open_result(folder.path(), surface, {"temperature", "heat_flux"}, {GetParam()});
  EXPECT_THROW(writer->append(0, {field_at(surface, 0), field_at(surface, 0)}),
               std::invalid_argument);
  for (int frame = 0; frame < 3; ++frame) {
    writer->append(time_at(frame), {field_at(surface, frame), flux_at(frame)});
  }
  writer->finish();
  const Surface frame = ResultReader(file()).frame(1);
  EXPECT_EQ(frame.point_arrays.at(1).components, 3);
  EXPECT_EQ(frame.point_arrays.at(1).values, flux_at(1));
  if (GetParam() == xdmf) {
    EXPECT_TRUE(
        mentions(read_bytes(file()), {R"(Name="heat_flux" AttributeType="Vector")",
                                      R"("42 3">result.vtkhdf:/XDMF/Frames/000000002_00001<)"}));
    EXPECT_EQ(read_all(hdf5::open_file(folder / "result.vtkhdf"), "XDMF/Frames/000000002_00001"),
              flux_at(2));
  }
}

TEST_P(EachFormat, IsWholeOnDiskAfterEveryFrame) {
  const Surface surface = sphere_with_arrays();
  const auto writer = open_result(folder.path(), surface, {"temperature"}, {GetParam()});
  EXPECT_TRUE(refuses([&] { return ResultReader(file()); }, {"no frame"}));
  for (int frame = 0; frame < 5; ++frame) {
    writer->append(time_at(frame), {field_at(surface, frame)});
    // A copy has only what reached the disk, as after a kill.
    const ScratchFolder copy;
    fs::copy(folder.path(), copy.path(), fs::copy_options::recursive);
    const ResultReader reader(copy.path());
    ASSERT_EQ(reader.times().size(), frame + 1);
    EXPECT_EQ(reader.frame(frame).point_arrays[0].values, field_at(surface, frame));
    if (GetParam() == xdmf) {
      const std::string index = read_bytes(file());
      EXPECT_EQ(occurrences(index, "<Time "), frame + 1);
      EXPECT_EQ(occurrences(index, "</Grid>"), frame + 2);
      EXPECT_TRUE(index.ends_with("</Domain>\n</Xdmf>\n"));
    }
  }
}

TEST_P(EachFormat, AFieldReplacesTheSurfacesArrayOfThatName) {
  Surface surface = sphere_with_arrays();
  surface.point_arrays.push_back({"temperature", Values(42, 1)});
  surface.point_arrays.push_back({"vertex_area", Values(42, 2)});
  open_result(folder.path(), surface, {"temperature"}, {GetParam()})->append(0, {Values(42, 3)});
  const Surface frame = ResultReader(file()).frame(0);
  ASSERT_EQ(frame.point_arrays.size(), 2);
  EXPECT_EQ(find_array(frame.point_arrays, "temperature")->values, Values(42, 3));
  EXPECT_EQ(find_array(frame.point_arrays, "vertex_area")->values, Values(42, 2));
}

TEST_P(EachFormat, AFullDiskNamesTheFileAndKeepsTheFramesSoFar) {
  const Surface surface = sphere_with_arrays(4);
  const auto open = [&] { return open_result(folder.path(), surface, {"T"}, {GetParam()}); };
  EXPECT_TRUE(
      mentions(failure_under_limit(5000, [&] { open()->append(0, {field_at(surface, 0)}); }),
               {GetParam() == pvd ? "frame_000000.vtp" : "result.vtkhdf", "too large"}));
  remove_result(folder.path());
  auto writer = open();
  writer->append(0, {field_at(surface, 0)});
  const rlim_t limit = GetParam() == pvd ? 5000 : fs::file_size(folder / "result.vtkhdf") + 5000;
  const std::string message = failure_under_limit(limit, [&] {
    const auto closes_under_the_limit = std::move(writer);
    closes_under_the_limit->append(1, {field_at(surface, 1)});
  });
  EXPECT_TRUE(mentions(message, {folder.path().string(), "cannot be written", "too large"}));
  const ResultReader reader(file());
  EXPECT_EQ(reader.times(), Values{0});
  EXPECT_EQ(reader.frame(0).point_arrays[0].values, field_at(surface, 0));
}

void submit_frame(WriterThread& writer, const Surface& surface, int frame) {
  FrameRecord record = writer.take_record();
  record = {time_at(frame), {field_at(surface, frame)}, {static_cast<double>(frame)}};
  writer.submit(std::move(record));
}

TEST(WriterThread, WritesEveryFrameInOrderEvenIfItIsAbandoned) {
  const Surface surface = sphere_with_arrays();
  for (const bool finishes : {true, false}) {
    const ScratchFolder folder;
    {
      WriterThread writer(surface, {folder.path(), {"T"}, {vtkhdf}, {"n"}});
      for (int frame = 0; frame < 10; ++frame) {
        submit_frame(writer, surface, frame);
      }
      if (finishes) {
        writer.finish();
      }
    }
    const ResultReader reader(folder.path());
    ASSERT_EQ(reader.times().size(), 10);
    for (int frame = 0; frame < 10; ++frame) {
      EXPECT_EQ(reader.frame(frame).point_arrays[0].values, field_at(surface, frame));
    }
    EXPECT_EQ(read_bytes(folder / "history.csv"), "n\n0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n");
  }
}

TEST(WriterThread, HandsAFullDiskBackAndKeepsTheFramesSoFar) {
  const Surface surface = sphere_with_arrays(4);
  const ScratchFolder folder;
  const auto write = [&](int frames) {
    WriterThread writer(surface, {folder.path(), {"T"}, {vtkhdf}, {"n"}});
    for (int frame = 0; frame < frames; ++frame) {
      submit_frame(writer, surface, frame);
    }
    writer.finish();
  };
  EXPECT_TRUE(mentions(failure_under_limit(5000, [&] { write(0); }), {"result.vtkhdf", "large"}));
  EXPECT_TRUE(
      mentions(failure_under_limit(1'000'000, [&] { write(100); }), {"result.vtkhdf", "large"}));
  const ResultReader reader(folder.path());
  const auto last = static_cast<int>(reader.times().size()) - 1;
  EXPECT_EQ(reader.frame(last).point_arrays[0].values, field_at(surface, last));
  EXPECT_EQ(occurrences(read_bytes(folder / "history.csv"), "\n"), last + 2);
}

TEST(ResultReader, RefusesANewerFormatAndOtherFiles) {
  const ScratchFolder folder;
  EXPECT_FALSE(is_result(folder.path()));
  EXPECT_FALSE(is_result(folder / "result.vtkhdf"));
  EXPECT_TRUE(refuses([&] { return ResultReader(folder.path()); }, {"is not a result"}));
  write_vtkhdf(folder / "mesh.vtkhdf", sphere_with_arrays(), {});
  EXPECT_FALSE(is_result(folder / "mesh.vtkhdf"));

  hdf5::write_file(folder / "result.vtkhdf",
                   [](const H5::Group& root) { hdf5::add_attribute(root, "format_version", 2); });
  folder.write("result.pvd", "<?xml version=\"1.0\"?>\n<!-- surfheat result, format_version 2 -->");
  for (const char* name : {"result.vtkhdf", "result.pvd"}) {
    EXPECT_TRUE(refuses([&] { return ResultReader(folder / name); }, {name, "format_version 2"}));
  }
}

TEST(ResultReader, RefusesATruncatedFileQuietly) {
  const ScratchFolder folder;
  write_result(folder.path(), {vtkhdf}, 2);
  fs::resize_file(folder / "result.vtkhdf", fs::file_size(folder / "result.vtkhdf") / 2);
  testing::internal::CaptureStderr();
  EXPECT_TRUE(is_result(folder.path()));
  EXPECT_TRUE(refuses([&] { return ResultReader(folder.path()); }, {"result.vtkhdf", "truncated"}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(ResultReader, FindsEachChunkWhereHdf5Does) {
  const ScratchFolder folder;
  const Surface surface = sphere_with_arrays();
  // Beyond 64 chunks, the index has a second level.
  constexpr int frames = 150;
  write_result(folder.path(), {vtkhdf}, frames);
  const ResultReader reader(folder.path());
  const Values stored =
      read_all(hdf5::open_file(folder / "result.vtkhdf"), "VTKHDF/PointData/temperature");
  Values values(42);
  for (std::ptrdiff_t frame = 0; frame < frames; ++frame) {
    ASSERT_TRUE(reader.read_directly(frame, "temperature", values));
    EXPECT_TRUE(std::ranges::equal(values, std::span(stored).subspan(42 * frame, 42)));
  }
  EXPECT_FALSE(reader.read_directly(0, "temperature", std::span(values).first(41)));

  // In another file the addresses mean nothing, so HDF5 reads it.
  const ScratchFolder other;
  open_result(other.path(), surface, {"T", "temperature"}, {vtkhdf})
      ->append(0, {Values(42, 1), Values(42, 2)});
  fs::rename(other / "result.vtkhdf", folder / "result.vtkhdf");
  EXPECT_FALSE(reader.read_directly(0, "temperature", values));
  EXPECT_EQ(reader.field(0, "temperature").values, Values(42, 2));
}

TEST(ResultReader, ReadsWhileTheHostUsesHdf5OnAnotherThread) {
  if (hbool_t is_safe = false; H5is_library_threadsafe(&is_safe) < 0 || !is_safe) {
    GTEST_SKIP() << "this HDF5 is not built for threads";
  }
  const ScratchFolder folder;
  write_result(folder.path(), {vtkhdf}, 2);
  write_vtkhdf(folder / "mesh.vtkhdf", sphere_with_arrays(4), {});
  const std::jthread host([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const H5::H5File file((folder / "mesh.vtkhdf").string(), H5F_ACC_RDONLY);
      read_all(file, "VTKHDF/Polygons/Connectivity");
    }
  });
  for (int round = 0; round < 20; ++round) {
    EXPECT_EQ(ResultReader(folder.path()).times().size(), 2);
  }
}

TEST(ResultReader, ReadsUnderALimitOnTheSizeOfFiles) {
  const ScratchFolder folder;
  write_result(folder.path(), {vtkhdf}, 2);
  const Surface frame = [&] {
    const FileSizeLimit limit(0);
    return ResultReader(folder.path()).frame(1);
  }();
  EXPECT_EQ(frame.point_arrays.at(0).values, field_at(frame, 1));
}

TEST(ResultFiles, AreRemovedAndNothingElse) {
  const ScratchFolder folder;
  write_result(folder.path(), {vtkhdf, xdmf, pvd}, 2);
  const HistoryWriter history(folder / "history.csv", {"time", "min", "max", "mean", "energy"});
  folder.write("summary.json", R"({"format_version": 1, "status": "complete"})");
  EXPECT_EQ(files_in(folder.path()),
            (std::vector<std::string>{"history.csv", "result.pvd", "result.vtkhdf", "result.xdmf",
                                      "result_frames", "result_frames/frame_000000.vtp",
                                      "result_frames/frame_000001.vtp", "summary.json"}));
  folder.write(".surfheat-4711.result.vtkhdf", "left by a kill");
  for (const char* name : {".result.xdmf", "result.vtkhdf.bak", "result_frames/frame_1.vtp"}) {
    folder.write(name, "the user's");
  }
  EXPECT_EQ(result_files(folder.path()).size(), 8);
  remove_result(folder.path());
  EXPECT_EQ(files_in(folder.path()),
            (std::vector<std::string>{".result.xdmf", "result.vtkhdf.bak", "result_frames",
                                      "result_frames/frame_1.vtp"}));
  fs::remove(folder / "result_frames/frame_1.vtp");
  remove_result(folder.path());
  EXPECT_FALSE(fs::exists(folder / "result_frames"));
  EXPECT_TRUE(result_files(folder / "missing").empty());
}

TEST(ResultFiles, AUsersFileOfTheSameNameStopsTheRemoval) {
  for (const char* name : {"result.vtkhdf", "result.xdmf", "history.csv", "summary.json",
                           "result_frames/frame_000007.vtp"}) {
    const ScratchFolder folder;
    write_result(folder.path(), {pvd}, 1);
    folder.write(name, "time,measured\n0,20\n");
    const std::vector<std::string> before = files_in(folder.path());
    EXPECT_TRUE(refuses([&] { remove_result(folder.path()); }, {name, "in the way"}));
    EXPECT_EQ(files_in(folder.path()), before);
  }
}

TEST(History, HasQuotedNamesAndShortestDigitsAfterEachRow) {
  const ScratchFolder folder;
  HistoryWriter history(folder / "history.csv", {"time", "probe:a,b", "mean:5\" pipe"});
  const std::string header = "time,\"probe:a,b\",\"mean:5\"\" pipe\"\n";
  EXPECT_EQ(read_bytes(folder / "history.csv"), header);
  history.append(Values{0.1, 0.1 + 0.2, 37});
  history.append(Values{1e-300, -std::numeric_limits<double>::quiet_NaN(), -2.5});
  EXPECT_EQ(read_bytes(folder / "history.csv"),
            header + "0.1,0.30000000000000004,37\n1e-300,nan,-2.5\n");
  EXPECT_THROW(history.append(Values{1}), std::invalid_argument);
}

TEST(History, AFullDiskLeavesNoHalfRow) {
  const ScratchFolder folder;
  HistoryWriter history(folder / "history.csv", {"time"});
  EXPECT_TRUE(mentions(failure_under_limit(8, [&] { history.append(Values{1234.5}); }),
                       {"history.csv", "too large"}));
  EXPECT_EQ(read_bytes(folder / "history.csv"), "time\n");
}

}  // namespace
}  // namespace surfheat
