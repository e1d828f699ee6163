"""Messages and tool definitions in the spelling of any provider or framework, turned into one."""
