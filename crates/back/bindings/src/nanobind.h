#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstring>
#include <type_traits>

namespace nb = nanobind;

namespace lanewright {

template <class T> using array = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

// An array member, as NumPy sees it.
template <class T> nb::ndarray<nb::numpy, T> view(const void *data, std::initializer_list<size_t> shape) {
    return nb::ndarray<nb::numpy, T>((T *)data, shape, nb::handle());
}

template <class T> void fill(void *member, size_t size, array<const T> source) {
    if (source.nbytes() != size)
        throw nb::value_error("the array has the wrong number of elements");
    std::memmove(member, source.data(), size);
}

// What a pointer may be given as: None, an address, an object of the class T, or a contiguous buffer.
template <class T> void *address(nb::handle object, bool is_written) {
    if constexpr (!std::is_void_v<T>)
        if (nb::isinstance<T>(object))
            return nb::inst_ptr<T>(object);
    if (object.is_none())
        return nullptr;
    if (nb::isinstance<nb::int_>(object))
        return (void *)nb::cast<uintptr_t>(object);
    Py_buffer buffer;
    if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0)) != 0)
        throw nb::python_error();
    void *data = buffer.buf;
    PyBuffer_Release(&buffer);
    return data;
}

template <class T> nb::class_<T> zeroed_class(nb::module_ &module, const char *name) {
    return nb::class_<T>(module, name).def("__init__", [](T *self) { std::memset((void *)self, 0, sizeof(T)); });
}

} // namespace lanewright
