#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/mesh/formats.hpp"
#include "io/mesh/gmsh_layout.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/space_note.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

using Size = std::uint64_t;
using Run = GmshLayout::Run;

/// Nodes and elements are tagged from 1, in the order in which they are written. A line's and a
/// triangle's type numbers happen to be their dimensions.
class GmshWriter {
 public:
  GmshWriter(OutputFile& out, const Surface& surface, bool is_version_2, bool ascii)
      : out_(out),
        surface_(surface),
        layout_(lay_out_for_gmsh(surface)),
        is_version_2_(is_version_2),
        order_(ascii ? std::nullopt : std::optional(std::endian::little)) {
    for (const Run& run : layout_.runs) {
      element_count_ += run.count * copies(run);
    }
  }

  void write(Notices& notices) {
    out_.write(
        fmt::format("$MeshFormat\n{} {} 8\n", is_version_2_ ? "2.2" : "4.1", order_ ? 1 : 0));
    if (order_) {
      write_row(1);
    }
    end_section("MeshFormat");
    out_.write(fmt::format("$Comments\n{}\n$EndComments\n", space_note(surface_)));
    write_physical_names(notices);
    if (is_version_2_) {
      write_node_list();
      write_element_list();
    } else {
      write_entities();
      write_node_block();
      write_element_blocks();
    }
    const auto node_views = storable_names(out_.file(), surface_.point_arrays, "\"", notices);
    for (std::size_t i = 0; i < node_views.size(); ++i) {
      write_node_data(node_views[i], surface_.point_arrays[i]);
    }
    const auto element_views = storable_names(out_.file(), surface_.cell_arrays, "\"", notices);
    for (std::size_t i = 0; i < element_views.size(); ++i) {
      write_element_data(element_views[i], surface_.cell_arrays[i]);
    }
  }

 private:
  /// Version 2 repeats an element for each of its groups.
  Index copies(const Run& run) const {
    return is_version_2_ ? count_of(layout_.entities[run.entity].physicals) : 1;
  }

  template <class... Numbers>
  void write_row(Numbers... numbers) {
    std::string bytes;
    ValueWriter row(bytes, order_);
    (row.put(numbers), ...).end_row();
    out_.write(bytes);
  }

  void end_section(std::string_view name) {
    out_.write(fmt::format("{}$End{}\n", order_ ? "\n" : "", name));
  }

  /// Calls `fill(row, tag, item, copy)` for each element that the run is written as.
  template <class Fill>
  void write_run(const Run& run, Index& last_tag, const Fill& fill) {
    const Index repeats = copies(run);
    out_.write_rows(run.count * repeats, order_, [&](ValueWriter& row, Index i) {
      fill(row, last_tag + 1 + i, i / repeats, i % repeats);
    });
    last_tag += run.count * repeats;
  }

  std::span<const Index> nodes_of(const Run& run, Index item) const {
    if (run.edges != nullptr) {
      return run.edges[item];
    }
    return surface_.mesh.triangles[run.first_triangle + item];
  }

  void write_physical_names(Notices& notices) {
    if (layout_.names.empty()) {
      return;
    }
    const auto names = storable_names(out_.file(), surface_.groups, "\"", notices);
    out_.write(fmt::format("$PhysicalNames\n{}\n", layout_.names.size()));
    for (const auto& [dimension, tag, group] : layout_.names) {
      out_.write(fmt::format("{} {} \"{}\"\n", dimension, tag, names[group]));
    }
    out_.write("$EndPhysicalNames\n");
  }

  void write_entities() {
    const auto& entities = layout_.entities;
    const Size curves = std::ranges::count(entities, 1, &GmshLayout::Entity::dimension);
    const Bounds bounds = bounds_of(surface_.mesh);
    out_.write("$Entities\n");
    write_row(Size{0}, curves, Size{entities.size() - curves}, Size{0});
    out_.write_rows(count_of(entities), order_, [&](ValueWriter& row, Index i) {
      const std::size_t physicals = layout_.names.empty() ? 0 : entities[i].physicals.size();
      row.put(entities[i].tag).put(bounds.min).put(bounds.max).put(Size{physicals});
      for (const int physical : std::span(entities[i].physicals).first(physicals)) {
        row.put(physical);
      }
      row.put(Size{0});
    });
    end_section("Entities");
  }

  void write_node_block() {
    const Index count = surface_.mesh.vertex_count();
    const Size size = count;
    out_.write("$Nodes\n");
    write_row(Size{1}, size, Size{1}, size);
    write_row(2, 1, 0, size);
    out_.write_rows(count, order_, [](ValueWriter& row, Index i) { row.put(Size{1} + i); });
    out_.write_rows(count, order_,
                    [&](ValueWriter& row, Index i) { row.put(surface_.mesh.points[i]); });
    end_section("Nodes");
  }

  void write_element_blocks() {
    const Size size = element_count_;
    out_.write("$Elements\n");
    write_row(Size{layout_.runs.size()}, size, Size{1}, size);
    Index last_tag = 0;
    for (const Run& run : layout_.runs) {
      const GmshLayout::Entity& entity = layout_.entities[run.entity];
      write_row(entity.dimension, entity.tag, entity.dimension, static_cast<Size>(run.count));
      write_run(run, last_tag, [&](ValueWriter& row, Index tag, Index item, Index /*copy*/) {
        row.put(static_cast<Size>(tag));
        for (const Index node : nodes_of(run, item)) {
          row.put(Size{1} + node);
        }
      });
    }
    end_section("Elements");
  }

  void write_node_list() {
    const TriangleMesh& mesh = surface_.mesh;
    out_.write(fmt::format("$Nodes\n{}\n", mesh.vertex_count()));
    out_.write_rows(mesh.vertex_count(), order_,
                    [&](ValueWriter& row, Index i) { row.put(i + 1).put(mesh.points[i]); });
    end_section("Nodes");
  }

  void write_element_list() {
    constexpr int labels = 2;  // The physical group and the entity.
    out_.write(fmt::format("$Elements\n{}\n", element_count_));
    Index last_tag = 0;
    for (const Run& run : layout_.runs) {
      const GmshLayout::Entity& entity = layout_.entities[run.entity];
      if (order_) {
        write_row(entity.dimension, run.count * copies(run), labels);
      }
      write_run(run, last_tag, [&](ValueWriter& row, Index tag, Index item, Index copy) {
        row.put(tag);
        if (!order_) {
          row.put(entity.dimension).put(labels);
        }
        row.put(entity.physicals[copy]).put(entity.tag);
        for (const Index node : nodes_of(run, item)) {
          row.put(node + 1);
        }
      });
    }
    end_section("Elements");
  }

  /// One name, the time 0, and then the step, the components and the size.
  void start_view(std::string_view section, std::string_view name, int components, Index size) {
    out_.write(
        fmt::format("${}\n1\n\"{}\"\n1\n0\n3\n0\n{}\n{}\n", section, name, components, size));
  }

  void write_node_data(std::string_view name, const DataArray& array) {
    const std::size_t width = array.components;
    start_view("NodeData", name, array.components, surface_.mesh.vertex_count());
    out_.write_rows(surface_.mesh.vertex_count(), order_, [&](ValueWriter& row, Index vertex) {
      row.put(vertex + 1);
      for (std::size_t i = 0; i < width; ++i) {
        row.put(array.values[vertex * width + i]);
      }
    });
    end_section("NodeData");
  }

  /// Lines get NaN, because meshio needs a value for every element.
  void write_element_data(std::string_view name, const DataArray& array) {
    const std::size_t width = array.components;
    start_view("ElementData", name, array.components, element_count_);
    Index last_tag = 0;
    for (const Run& run : layout_.runs) {
      write_run(run, last_tag, [&](ValueWriter& row, Index tag, Index item, Index /*copy*/) {
        row.put(tag);
        for (std::size_t i = 0; i < width; ++i) {
          row.put(run.edges != nullptr ? std::numeric_limits<double>::quiet_NaN()
                                       : array.values[(run.first_triangle + item) * width + i]);
        }
      });
    }
    end_section("ElementData");
  }

  OutputFile& out_;
  const Surface& surface_;
  GmshLayout layout_;
  bool is_version_2_;
  std::optional<std::endian> order_;
  Index element_count_ = 0;
};

}  // namespace

void write_gmsh41(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
                  Notices& notices) {
  GmshWriter(out, surface, false, options.ascii).write(notices);
}

void write_gmsh22(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
                  Notices& notices) {
  GmshWriter(out, surface, true, options.ascii).write(notices);
}

}  // namespace surfheat
