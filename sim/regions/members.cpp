#include "sim/regions/members.hpp"

#include "mesh/flags.hpp"

namespace surfheat::region {
namespace {

Flags with_ends(Flags vertices, const Flags& edges, const EdgeTable& table) {
  for (const Index i : indices_of(edges)) {
    for (const Index vertex : table.sides[i].edge) {
      vertices[vertex] = true;
    }
  }
  return vertices;
}

}  // namespace

bool Members::empty() const {
  return !any_set(edges) && !any_set(vertices) && !any_set(triangles);
}

Members no_members(const TriangleMesh& mesh, const EdgeTable& table) {
  return {Flags(mesh.triangles.size()), Flags(mesh.points.size()), Flags(mesh.points.size()),
          Flags(table.size()), Flags(table.size())};
}

void unite(Members& members, const Members& other) {
  members.triangles |= other.triangles;
  members.vertices |= other.vertices;
  members.own_vertices |= other.own_vertices;
  members.edges |= other.edges;
  members.covered_edges |= other.covered_edges;
}

void intersect(Members& members, const Members& other) {
  members.triangles &= other.triangles;
  members.vertices &= other.vertices;
  members.own_vertices &= other.own_vertices;
  members.covered_edges &= other.covered_edges;
  members.edges |= other.edges;
  members.edges &= members.covered_edges;
}

void subtract(Members& members, const Members& other, const TriangleMesh& mesh,
              const EdgeTable& table) {
  members.triangles &= !other.triangles;
  members.edges &= !other.covered_edges;
  members.covered_edges &= !other.covered_edges;

  const Flags taken = with_ends(other.own_vertices, other.edges, table);
  const Flags still_corner = corners_of(mesh, members.triangles);
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    if (taken[vertex] || other.vertices[vertex]) {
      members.own_vertices[vertex] = false;
      members.vertices[vertex] = members.vertices[vertex] && !taken[vertex] && still_corner[vertex];
    }
  });
}

Region to_region(const Members& members, const EdgeTable& table) {
  Region region{indices_of(with_ends(members.vertices, members.edges, table)),
                indices_of(members.triangles)};
  for (const Index i : indices_of(members.edges)) {
    region.edges.push_back({table.sides[i].edge, table.sides[i].triangle});
  }
  return region;
}

}  // namespace surfheat::region
