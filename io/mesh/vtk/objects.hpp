#pragma once

#include <vtkSmartPointer.h>

#include <utility>

namespace surfheat::vtk {

/// An object of a class that we derive from one of VTK's, and that so has no `New` of its own.
template <class Object, class... Arguments>
vtkSmartPointer<Object> make_object(Arguments&&... arguments) {
  auto object = vtkSmartPointer<Object>::Take(new Object(std::forward<Arguments>(arguments)...));
  object->InitializeObjectBase();
  return object;
}

}  // namespace surfheat::vtk
