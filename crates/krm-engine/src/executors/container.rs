//! Running a function's image.

use std::fmt;

use krm_core::Context;
use krm_package::interrupt::Shield;

use crate::{ContainerEngine, Executor, Extras, Failure, Image, Isolation, Reply, Request};

/// Runs an image in docker, podman or nerdctl.
#[derive(Clone, Debug)]
pub struct Container {
    engine: ContainerEngine,
    image: Image,
    isolation: Isolation,
    extras: Extras,
}

impl Container {
    /// Runs `image` in `engine`, with no more rights than `isolation` gives.
    pub fn new(engine: ContainerEngine, image: Image, isolation: Isolation) -> Self {
        Self {
            engine,
            image,
            isolation,
            extras: Extras::default(),
        }
    }

    /// Gives the container variables, mounts or another user.
    #[must_use]
    pub fn with_extras(self, extras: Extras) -> Self {
        Self { extras, ..self }
    }
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "container in {}", self.engine.name())
    }
}

impl Executor for Container {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let input = request.to_text()?;
        // After Ctrl-C the host must live to stop the container.
        let _shield = Shield::raise();
        let finished =
            self.engine
                .run(&self.image, self.isolation, &self.extras, input, context)?;
        Ok(Reply::Written(finished))
    }
}
