"""What an oracle is, and how play is measured against one."""
