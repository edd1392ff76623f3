//! Prints the samples of the named functions, through a safe wrapper over the C API.
//!
//!     rustc --edition 2021 c_api.rs -L PREFIX/lib && ./c_api PROFILE NAME...

use std::ffi::{c_void, CStr, CString};
use std::os::raw::c_char;
use std::ptr::{null, null_mut};

#[repr(C)]
struct Name {
    text: *const u8,
    size: usize,
    guid: u64,
}

#[link(name = "sprof")]
extern "C" {
    fn sprof_error_message(error: *const c_void) -> *const c_char;
    fn sprof_error_free(error: *mut c_void);
    fn sprof_reader_open(
        path: *const c_char,
        options: *const c_void,
        reader: *mut *mut c_void,
    ) -> *mut c_void;
    fn sprof_reader_free(reader: *mut c_void);
    fn sprof_reader_load(
        reader: *const c_void,
        name: Name,
        function: *mut *const c_void,
    ) -> *mut c_void;
    fn sprof_function_total(function: *const c_void) -> u64;
}

/// Takes over what a call of the C API returned.
unsafe fn check(error: *mut c_void) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    let message = CStr::from_ptr(sprof_error_message(error));
    let message = message.to_string_lossy().into_owned();
    sprof_error_free(error);
    Err(message)
}

struct Reader(*mut c_void);

impl Reader {
    fn open(path: &str) -> Result<Reader, String> {
        let path = CString::new(path).map_err(|error| error.to_string())?;
        let mut handle = null_mut();
        unsafe { check(sprof_reader_open(path.as_ptr(), null(), &mut handle))? };
        Ok(Reader(handle))
    }

    /// Decodes just this function.
    fn total(&self, name: &str) -> Result<Option<u64>, String> {
        let name = Name {
            text: name.as_ptr(),
            size: name.len(),
            guid: 0,
        };
        let mut function = null();
        unsafe {
            check(sprof_reader_load(self.0, name, &mut function))?;
            Ok((!function.is_null()).then(|| sprof_function_total(function)))
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        unsafe { sprof_reader_free(self.0) }
    }
}

fn main() -> Result<(), String> {
    let mut arguments = std::env::args().skip(1);
    let reader = Reader::open(&arguments.next().ok_or("usage: c_api PROFILE NAME...")?)?;
    for name in arguments {
        match reader.total(&name)? {
            Some(total) => println!("{name}: {total} samples"),
            None => println!("{name}: never sampled"),
        }
    }
    Ok(())
}
