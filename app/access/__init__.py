"""Who is asking. A gate turns each request into a `Scope`, and nothing is answered without one."""
