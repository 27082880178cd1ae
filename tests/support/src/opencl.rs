//! Executes SPIR-V kernels on a real OpenCL runtime, or on Vulkan.
//!
//! The runtime lives in a child process, so that its crashes and hangs fail one launch only. The child is the current
//! program started again: call [`serve_if_child`] first thing in `main`.

use std::cell::LazyCell;
use std::ffi::c_void;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::time::Duration;
use std::{env, fmt, ptr};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Failure, tools, vulkan};

const CHILD_VARIABLE: &str = "SPIVOT_OPENCL_CHILD";
const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runtime {
    /// Intel's CPU runtime, which has the most extensions.
    Intel,
    Pocl,
    /// PoCL with spivot as its reader. The test program's folder must have a link to it that is named `llvm-spirv-19`.
    PoclWithSpivot,
    /// Mesa's Vulkan on the processor, under Khronos's validation layer. It takes Vulkan modules.
    Lavapipe,
}

impl Runtime {
    pub const ALL: [Self; 2] = [Self::Intel, Self::Pocl];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().chain([Self::PoclWithSpivot, Self::Lavapipe]).find(|runtime| runtime.to_string() == name)
    }

    fn prefix(self) -> PathBuf {
        tools::folder().join(match self {
            Self::Intel => "intel",
            Self::Pocl | Self::PoclWithSpivot => "pocl",
            Self::Lavapipe => "vulkan",
        })
    }

    /// Makes this the only runtime that the command sees.
    pub fn select(self, command: &mut Command) -> &mut Command {
        if self == Self::Lavapipe {
            return command
                .env("LD_LIBRARY_PATH", self.prefix().join("lib"))
                .env("VK_DRIVER_FILES", self.prefix().join("share/vulkan/icd.d/lvp_icd.x86_64.json"))
                .env("VK_LAYER_PATH", self.prefix().join("share/vulkan/explicit_layer.d"))
                .envs([("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("MESA_SHADER_CACHE_DISABLE", "true")])
                .env("VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING", "false");
        }
        if self == Self::PoclWithSpivot {
            command.env("POCL_PATH_LLVM_SPIRV", env::current_exe().unwrap_or_default().with_file_name("llvm-spirv-19"));
        }
        command
            .env("OCL_ICD_VENDORS", self.prefix().join("etc/OpenCL/vendors"))
            .env_remove("OCL_ICD_FILENAMES")
            .env("POCL_KERNEL_CACHE", "0")
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Intel => "intel",
            Self::Pocl => "pocl",
            Self::PoclWithSpivot => "pocl-with-spivot",
            Self::Lavapipe => "lavapipe",
        })
    }
}

/// One run of `kernel(global uint *out, global uint *in)`. `in` is optional; `out` starts as zeros.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub input: Vec<u32>,
    pub output_words: usize,
    /// The number of work-items in each work-group.
    pub work_items: usize,
    pub work_groups: usize,
}

impl Launch {
    /// The kernel `test`, on one work-item.
    pub fn new(input: Vec<u32>, output_words: usize) -> Self {
        Self { kernel: "test".into(), input, output_words, work_items: 1, work_groups: 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The output words of each launch.
    pub outputs: Vec<Vec<u32>>,
    /// What the kernels and the runtime printed.
    pub printed: String,
}

/// The module, its build options and its launches.
type Request = (Vec<u8>, String, Vec<Launch>);
type Reply = Result<Vec<Vec<u32>>, Failure>;

/// A runtime that is started on first use, kept between modules, and started again after a failure.
pub struct Runner {
    runtime: Runtime,
    variables: &'static [(&'static str, &'static str)],
    worker: Option<Worker>,
}

impl Runner {
    pub fn new(runtime: Runtime) -> Self {
        Self { runtime, variables: &[], worker: None }
    }

    /// Intel's runtime then compiles each work-item alone. Other runtimes are not affected.
    pub fn without_vectoriser(runtime: Runtime) -> Self {
        Self { variables: &[("CL_CONFIG_CPU_VECTORIZER_MODE", "1")], ..Self::new(runtime) }
    }

    pub fn runtime(&self) -> Runtime {
        self.runtime
    }

    /// Builds the module once and runs each launch.
    pub fn run(&mut self, module: &[u8], launches: &[Launch]) -> Result<Outcome, Failure> {
        self.run_with_options(module, "", launches)
    }

    /// Works like [`Self::run`], with options for `clBuildProgram`.
    pub fn run_with_options(&mut self, module: &[u8], options: &str, launches: &[Launch]) -> Result<Outcome, Failure> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(self.runtime, self.variables)
                .map_err(|error| format!("cannot start {}: {error}", self.runtime))?,
        };
        let reply = worker.ask(module, options, launches);
        let mut printed = Vec::new();
        worker.printed.read_to_end(&mut printed).map_err(|error| error.to_string())?;
        let printed = String::from_utf8_lossy(&printed).into_owned();
        let reply =
            if printed.contains("Validation Error") { Err("the validation layer objects".into()) } else { reply };
        let outputs = reply.map_err(|failure| format!("on {}: {failure}\n{printed}", self.runtime))?;
        self.worker = Some(worker);
        Ok(Outcome { outputs, printed })
    }
}

struct Worker {
    child: Child,
    socket: BufReader<UnixStream>,
    printed: File,
}

impl Worker {
    fn start(runtime: Runtime, variables: &[(&str, &str)]) -> std::io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TIME_LIMIT))?;
        let log = NamedTempFile::new()?;
        let child = runtime
            .select(&mut Command::new(env::current_exe()?))
            .env(CHILD_VARIABLE, runtime.to_string())
            .envs(variables.iter().copied())
            // A program that links LLVM would load the system's C++ library, which is too old for the runtime.
            .env("LD_PRELOAD", runtime.prefix().join("lib/libstdc++.so.6"))
            .stdin(OwnedFd::from(theirs))
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?)
            .spawn()?;
        Ok(Self { child, socket: BufReader::new(ours), printed: log.reopen()? })
    }

    fn ask(&mut self, module: &[u8], options: &str, launches: &[Launch]) -> Reply {
        let mut line = String::new();
        match send(self.socket.get_ref(), &(module, options, launches)).and_then(|()| self.socket.read_line(&mut line))
        {
            Ok(1..) => serde_json::from_str(&line).map_err(|error| error.to_string())?,
            Err(error) if error.kind() == ErrorKind::WouldBlock => Err(format!("no answer in {TIME_LIMIT:?}")),
            _ => Err(match self.child.wait() {
                Ok(status) => format!("the runtime crashed with {status}"),
                Err(error) => error.to_string(),
            }),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either call fails only if the child has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> std::io::Result<()> {
    socket.write_all(format!("{}\n", serde_json::to_string(message)?).as_bytes())
}

/// Serves requests and exits in a process that a [`Runner`] started. Returns at once in any other.
pub fn serve_if_child() {
    let Ok(runtime) = env::var(CHILD_VARIABLE) else { return };
    let socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned().expect("a socket as standard input"));
    let (session, device) = (LazyCell::new(Session::open), LazyCell::new(vulkan::open));
    for line in BufReader::new(&socket).lines().map_while(Result::ok) {
        let (module, options, launches): Request = serde_json::from_str(&line).expect("a request from the runner");
        let reply: Reply = if runtime == Runtime::Lavapipe.to_string() {
            device.as_ref().map_err(Failure::clone).and_then(|it| vulkan::execute(it, &module, &launches))
        } else {
            session.as_ref().map_err(Failure::clone).and_then(|it| it.execute(&module, &options, &launches))
        };
        // SAFETY: a null stream flushes them all, and with them what the kernels printed.
        unsafe { fflush(ptr::null_mut()) };
        if send(&socket, &reply).is_err() {
            break;
        }
    }
    process::exit(0);
}

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> i32;
}

struct Session {
    context: Context,
    queue: CommandQueue,
}

fn step<T>(what: &str, result: Result<T, impl fmt::Display>) -> Result<T, Failure> {
    result.map_err(|error| format!("{what} failed: {error}"))
}

impl Session {
    fn open() -> Result<Self, Failure> {
        let devices = get_all_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        let device = devices.first().ok_or("no OpenCL device; run scripts/setup.sh test")?;
        let context = step("creating a context", Context::from_device(&Device::new(*device)))?;
        let queue = step("creating a queue", CommandQueue::create_default(&context, 0))?;
        Ok(Self { context, queue })
    }

    fn execute(&self, module: &[u8], options: &str, launches: &[Launch]) -> Reply {
        let mut program = step("loading", Program::create_from_il(&self.context, module))?;
        let built = program.build(self.context.devices(), options);
        let log =
            |error| format!("{error}\n{}", program.get_build_log(self.context.default_device()).unwrap_or_default());
        step("building", built.map_err(log))?;
        launches.iter().map(|launch| self.launch(&program, launch)).collect()
    }

    fn launch(&self, program: &Program, launch: &Launch) -> Result<Vec<u32>, Failure> {
        let kernel = step(&format!("finding kernel `{}`", launch.kernel), Kernel::create(program, &launch.kernel))?;
        // One spare word each, because a buffer cannot be empty.
        let mut output = vec![0; launch.output_words + 1];
        let mut input = [&launch.input[..], &[0]].concat();
        let buffers = [self.buffer(&mut output)?, self.buffer(&mut input)?];
        let arguments = step("counting arguments", kernel.num_args())? as usize;
        let mut call = ExecuteKernel::new(&kernel);
        // SAFETY: the buffers outlive the blocking read. A kernel that strays out of them harms this process only.
        unsafe {
            for buffer in buffers.get(..arguments).ok_or("the kernel has more than two arguments")? {
                call.set_arg(buffer);
            }
            call.set_global_work_size(launch.work_items * launch.work_groups).set_local_work_size(launch.work_items);
            step("running", call.enqueue_nd_range(&self.queue))?;
            step("reading back", self.queue.enqueue_read_buffer(&buffers[0], CL_BLOCKING, 0, &mut output, &[]))?;
        }
        step("finishing", self.queue.finish())?;
        output.pop();
        Ok(output)
    }

    fn buffer(&self, words: &mut [u32]) -> Result<Buffer<u32>, Failure> {
        // SAFETY: the runtime copies exactly `words`.
        let buffer =
            unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, words.len(), words.as_mut_ptr().cast()) };
        step("creating a buffer", buffer)
    }
}
