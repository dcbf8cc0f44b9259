"""A scripted debate, for seeing the product without an agent."""
