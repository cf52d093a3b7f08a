from aro.registry import Registry

registry = Registry()
