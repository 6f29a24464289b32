/*
 * bergy._native: libbergy-sql's functions, with capsules for handles. A call holds its arguments,
 * so no handle is freed under it, and it releases the GIL while the library works.
 */
#include <Python.h>
#include <unistd.h>

#include "rows.h"

static const char CONNECTION[] = "bergy.connection";
static const char RESULT[] = "bergy.result";
static const char ROWS[] = "bergy.rows";
static const char ARROW_STREAM[] = "arrow_array_stream";

static PyObject *raise_error(const bergy_error *err)
{
    PyObject *errors = PyImport_ImportModule("bergy._errors");
    if (!errors)
        return NULL;
    Py_XDECREF(PyObject_CallMethod(errors, "fail", "iy", (int)err->code, err->message));
    Py_DECREF(errors);
    return NULL;
}

/* What a capsule of ours points to. */
typedef struct handle {
    pid_t process;
    bergy_connection *connection;
    python_rows *rows;
    struct ArrowArrayStream result;
} handle;

static void free_contents(handle *self)
{
    if (self->rows)
        python_rows_release(self->rows);
    /* The engine's threads and the catalog's sockets and locks are not a forked child's to end. */
    if (self->process != getpid())
        return;
    if (self->result.release)
        self->result.release(&self->result);
    bergy_connection_free(self->connection);
}

static void free_handle(PyObject *capsule)
{
    handle *self = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    free_contents(self);
    PyMem_Free(self);
}

/* Takes the contents, even on failure. */
static PyObject *new_handle(const char *name, handle contents)
{
    contents.process = getpid();
    handle *self = PyMem_Malloc(sizeof *self);
    PyObject *capsule = self ? PyCapsule_New(self, name, free_handle) : PyErr_NoMemory();
    if (self && capsule) {
        *self = contents;
        return capsule;
    }
    free_contents(&contents);
    PyMem_Free(self);
    return NULL;
}

/* The text of a tuple's strings, which it borrows, and then NULL. Free it with PyMem_Free(). */
static const char **new_list(PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        return NULL;
    const char **list = PyMem_Calloc((size_t)count + 1, sizeof *list);
    if (!list)
        return (const char **)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &list[i])) {
            PyMem_Free(list);
            return NULL;
        }
    }
    return list;
}

static PyObject *open_connection(const char *folder, const char *const *lake_options,
                                 const char *const *options)
{
    bergy_lake *lake;
    bergy_connection *connection = NULL;
    bergy_error err;
    PyThreadState *thread = PyEval_SaveThread();
    if (bergy_lake_open(&lake, folder, lake_options, &err) == BERGY_OK)
        (void)bergy_connection_open(&connection, lake, options, &err);
    bergy_lake_free(lake);
    PyEval_RestoreThread(thread);
    if (!connection)
        return raise_error(&err);
    return new_handle(CONNECTION, (handle){.connection = connection});
}

static PyObject *native_connect(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *folder;
    PyObject *lake_pairs;
    PyObject *pairs;
    if (!PyArg_ParseTuple(args, "yOO", &folder, &lake_pairs, &pairs))
        return NULL;
    const char **lake_options = new_list(lake_pairs);
    const char **options = lake_options ? new_list(pairs) : NULL;
    PyObject *connection = options ? open_connection(folder, lake_options, options) : NULL;
    PyMem_Free(options);
    PyMem_Free(lake_options);
    return connection;
}

static PyObject *native_execute(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    const char *sql;
    const char *parameters;
    if (!PyArg_ParseTuple(args, "Oss", &capsule, &sql, &parameters))
        return NULL;
    const handle *self = PyCapsule_GetPointer(capsule, CONNECTION);
    if (!self)
        return NULL;
    struct ArrowArrayStream result;
    bergy_error err;
    PyThreadState *thread = PyEval_SaveThread();
    bergy_status status =
        bergy_connection_execute_with(&result, self->connection, sql, parameters, NULL, &err);
    PyEval_RestoreThread(thread);
    return status == BERGY_OK ? new_handle(RESULT, (handle){.result = result}) : raise_error(&err);
}

static PyObject *native_read(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    long long wanted;
    if (!PyArg_ParseTuple(args, "OL", &capsule, &wanted))
        return NULL;
    handle *self = PyCapsule_GetPointer(capsule, RESULT);
    if (!self)
        return NULL;
    python_rows *rows;
    bergy_error err;
    PyThreadState *thread = PyEval_SaveThread();
    bergy_status status = python_rows_read(&rows, &self->result, wanted, &err);
    PyEval_RestoreThread(thread);
    return status == BERGY_OK ? new_handle(ROWS, (handle){.rows = rows}) : raise_error(&err);
}

static PyObject *native_append(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    PyObject *parts;
    PyObject *source;
    if (!PyArg_ParseTuple(args, "OOO", &capsule, &parts, &source))
        return NULL;
    const handle *self = PyCapsule_GetPointer(capsule, CONNECTION);
    struct ArrowArrayStream *given = self ? PyCapsule_GetPointer(source, ARROW_STREAM) : NULL;
    const char **table = given ? new_list(parts) : NULL;
    if (!table)
        return NULL;
    struct ArrowArrayStream stream = *given;
    given->release = NULL;
    int64_t row_count;
    bergy_error err;
    PyThreadState *thread = PyEval_SaveThread();
    bergy_status status =
        bergy_connection_append(&row_count, self->connection, table, &stream, NULL, &err);
    PyEval_RestoreThread(thread);
    PyMem_Free(table);
    return status == BERGY_OK ? PyLong_FromLongLong(row_count) : raise_error(&err);
}

static PyObject *native_cancel(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *self = PyCapsule_GetPointer(capsule, CONNECTION);
    if (!self)
        return NULL;
    bergy_connection_cancel(self->connection);
    Py_RETURN_NONE;
}

static PyObject *native_row_count(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *self = PyCapsule_GetPointer(capsule, ROWS);
    return self ? PyLong_FromLongLong(self->rows->row_count) : NULL;
}

static PyObject *native_columns(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *self = PyCapsule_GetPointer(capsule, ROWS);
    if (!self)
        return NULL;
    const struct ArrowSchema *schema = &self->rows->schema;
    PyObject *names = PyTuple_New(schema->n_children);
    for (Py_ssize_t i = 0; names && i < schema->n_children; i++) {
        PyObject *name = PyUnicode_FromString(schema->children[i]->name);
        if (!name || PyTuple_SetItem(names, i, name) != 0)
            Py_CLEAR(names);
    }
    return names;
}

static void free_stream(struct ArrowArrayStream *stream)
{
    /* A consumer that took the stream has cleared this. */
    if (stream->release)
        stream->release(stream);
    PyMem_Free(stream);
}

static void free_stream_capsule(PyObject *capsule)
{
    free_stream(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static PyObject *native_export(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const handle *self = PyCapsule_GetPointer(capsule, ROWS);
    if (!self)
        return NULL;
    struct ArrowArrayStream *stream = PyMem_Malloc(sizeof *stream);
    if (!stream)
        return PyErr_NoMemory();
    *stream = python_rows_stream(self->rows);
    PyObject *exported = PyCapsule_New(stream, ARROW_STREAM, free_stream_capsule);
    if (!exported)
        free_stream(stream);
    return exported;
}

static PyObject *native_version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return PyUnicode_FromString(bergy_version());
}

static PyMethodDef functions[] = {
    {"connect", native_connect, METH_VARARGS}, {"execute", native_execute, METH_VARARGS},
    {"read", native_read, METH_VARARGS},       {"append", native_append, METH_VARARGS},
    {"cancel", native_cancel, METH_O},         {"row_count", native_row_count, METH_O},
    {"columns", native_columns, METH_O},       {"export", native_export, METH_O},
    {"version", native_version, METH_NOARGS},  {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "bergy._native", .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
