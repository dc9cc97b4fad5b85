//! The few calls of OpenCL 1.2 that are used. They are loaded here because the cl3 crate declares
//! those that it loads with Rust's ABI, and cannot reach a driver that has no loader.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

/// A platform, device, context, queue, buffer, program, kernel or event. 0 is none.
pub(super) type Handle = usize;
/// 0, or why a call failed.
pub(super) type Status = i32;

type In = *const c_void;
type Out = *mut c_void;

macro_rules! calls {
    ($($slot:literal $symbol:literal $field:ident($($parameter:ty),*) -> $result:ty;)+) => {
        #[derive(Clone, Copy)]
        pub(super) struct Calls {
            $(pub $field: unsafe extern "system" fn($($parameter),*) -> $result,)+
        }

        impl Calls {
            /// # Safety
            /// `find` must give null or the right function, given its name and its place in a
            /// driver's table of them (`cl_icd_dispatch`), and that must stay loaded.
            pub unsafe fn load(find: impl Fn(&str, usize) -> In) -> Option<Self> {
                Some(Self {
                    // SAFETY: the caller's promise, and these are the types in cl.h.
                    $($field: unsafe {
                        type Call = Option<unsafe extern "system" fn($($parameter),*) -> $result>;
                        std::mem::transmute::<In, Call>(find($symbol, $slot))?
                    },)+
                })
            }
        }
    };
}

calls! {
    1 "clGetPlatformInfo" platform_info(Handle, u32, usize, Out, *mut usize) -> Status;
    2 "clGetDeviceIDs" devices(Handle, u64, u32, *mut Handle, *mut u32) -> Status;
    3 "clGetDeviceInfo" device_info(Handle, u32, usize, Out, *mut usize) -> Status;
    4 "clCreateContext" context(*const usize, u32, *const Handle, In, Out, *mut Status) -> Handle;
    9 "clCreateCommandQueue" queue(Handle, Handle, u64, *mut Status) -> Handle;
    14 "clCreateBuffer" buffer(Handle, u64, usize, Out, *mut Status) -> Handle;
    18 "clReleaseMemObject" release_buffer(Handle) -> Status;
    26 "clCreateProgramWithSource"
        program_from_source(Handle, u32, *const *const u8, *const usize, *mut Status) -> Handle;
    27 "clCreateProgramWithBinary" program_from_binary(
        Handle, u32, *const Handle, *const usize, *const *const u8, *mut Status, *mut Status
    ) -> Handle;
    29 "clReleaseProgram" release_program(Handle) -> Status;
    30 "clBuildProgram" build(Handle, u32, *const Handle, *const c_char, In, Out) -> Status;
    32 "clGetProgramInfo" program_info(Handle, u32, usize, Out, *mut usize) -> Status;
    33 "clGetProgramBuildInfo" build_info(Handle, Handle, u32, usize, Out, *mut usize) -> Status;
    34 "clCreateKernel" kernel(Handle, *const c_char, *mut Status) -> Handle;
    38 "clSetKernelArg" set_argument(Handle, u32, usize, In) -> Status;
    40 "clGetKernelWorkGroupInfo" kernel_info(Handle, Handle, u32, usize, Out, *mut usize) -> Status;
    41 "clWaitForEvents" wait(u32, *const Handle) -> Status;
    44 "clReleaseEvent" release_event(Handle) -> Status;
    46 "clFlush" flush(Handle) -> Status;
    47 "clFinish" finish(Handle) -> Status;
    48 "clEnqueueReadBuffer"
        read(Handle, Handle, u32, usize, usize, Out, u32, In, *mut Handle) -> Status;
    49 "clEnqueueWriteBuffer"
        write(Handle, Handle, u32, usize, usize, In, u32, In, *mut Handle) -> Status;
    56 "clEnqueueMapBuffer"
        map(Handle, Handle, u32, u64, usize, usize, u32, In, *mut Handle, *mut Status) -> Out;
    59 "clEnqueueNDRangeKernel" launch(
        Handle, Handle, u32, *const usize, *const usize, *const usize, u32, In, *mut Handle
    ) -> Status;
    102 "clEnqueueFillBuffer"
        fill(Handle, Handle, In, usize, usize, usize, u32, In, *mut Handle) -> Status;
}

pub(super) fn check(status: Status) -> Result<(), Status> {
    if status == 0 { Ok(()) } else { Err(status) }
}

/// The result of a call that reports its status through a pointer.
pub(super) fn created<T>(call: impl FnOnce(*mut Status) -> T) -> Result<T, Status> {
    let mut status = 0;
    let made = call(&mut status);
    check(status).map(|()| made)
}

/// The items from a call that takes room for them, and can say how many there are.
pub(super) fn listed(call: impl Fn(u32, *mut Handle, *mut u32) -> Status) -> Vec<Handle> {
    let mut count = 0;
    let counted = check(call(0, null_mut(), &mut count));
    let mut handles = vec![0; count as usize];
    let filled = counted.and_then(|()| check(call(count, handles.as_mut_ptr(), null_mut())));
    filled.map_or(Vec::new(), |()| handles)
}

/// What one of the calls for information returned.
pub(super) struct Answer(Vec<u8>);

impl Answer {
    /// It is empty if the question was refused.
    pub fn to(call: impl Fn(usize, Out, *mut usize) -> Status) -> Self {
        let mut len = 0;
        let sized = check(call(0, null_mut(), &mut len));
        let mut bytes = vec![0; len];
        let filled = sized.and_then(|()| check(call(len, bytes.as_mut_ptr().cast(), null_mut())));
        Self(filled.map_or(Vec::new(), |()| bytes))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').trim().into()
    }

    /// As a list of numbers that each have so many bytes.
    pub fn numbers(&self, bytes: usize) -> impl Iterator<Item = usize> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | usize::from(low));
        self.0.chunks(bytes).map(number)
    }

    /// As one number of any width, or 0.
    pub fn number(&self) -> usize {
        self.numbers(8).next().unwrap_or(0)
    }
}

/// Whether a status means that the device is out of memory.
pub(super) fn is_shortage(status: Status) -> bool {
    matches!(status, -4 | -6 | -61)
}

pub(super) fn explain(status: Status) -> String {
    let name = match status {
        -2 => "CL_DEVICE_NOT_AVAILABLE",
        -3 => "CL_COMPILER_NOT_AVAILABLE",
        -4 => "CL_MEM_OBJECT_ALLOCATION_FAILURE",
        -5 => "CL_OUT_OF_RESOURCES",
        -6 => "CL_OUT_OF_HOST_MEMORY",
        -11 => "CL_BUILD_PROGRAM_FAILURE",
        -36 => "CL_INVALID_COMMAND_QUEUE",
        -42 => "CL_INVALID_BINARY",
        -54 => "CL_INVALID_WORK_GROUP_SIZE",
        -61 => "CL_INVALID_BUFFER_SIZE",
        _ => "an OpenCL error",
    };
    format!("{name} ({status})")
}
