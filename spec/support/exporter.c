// Exporter.new(stride, read_only): two int32s behind Ruby's MemoryView, which no bundled class exports writable.
#include <ruby.h>
#include <ruby/memory_view.h>

static int32_t values[4];
static ssize_t shape = 2, stride;
static int read_only, views;

static bool get(VALUE self, rb_memory_view_t *view, int flags) {
  rb_memory_view_init_as_byte_array(view, self, values, 8, read_only);
  view->item_size = 4, view->shape = &shape, view->strides = &stride;
  views++;
  return true;
}

static bool release(VALUE self, rb_memory_view_t *view) { return views--, true; }
static bool available(VALUE self) { return true; }
static VALUE count(VALUE self) { return INT2NUM(views); }

static VALUE initialize(VALUE self, VALUE step, VALUE frozen) {
  stride = NUM2INT(step), read_only = RTEST(frozen);
  return self;
}

void Init_exporter(void) {
  static const rb_memory_view_entry_t entry = {get, release, available};
  VALUE type = rb_define_class("Exporter", rb_cObject);
  rb_define_method(type, "initialize", initialize, 2);
  rb_define_method(type, "views", count, 0);
  rb_memory_view_register(type, &entry);
}
