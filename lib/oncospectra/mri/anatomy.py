"""Rigid registration, brain masking and bias-field estimation: SimpleITK's methods on nibabel's images."""

import numpy as np

from ..errors import InputError, needs_extra

with needs_extra("mri"):
    import SimpleITK as sitk
    from nibabel import Nifti1Image
    from nibabel.affines import apply_affine, from_matvec, voxel_sizes


def register(image: Nifti1Image, reference: Nifti1Image, start: np.ndarray | None = None) -> np.ndarray:
    """Find the rotation and shift that maximise two 3-D images' mutual information.

    Args:
        image: The image that is out of place. It may be a slab of the head.
        reference: The image that is in place. It may have another grid and another contrast.
        start: A first guess, so near that the coarse search is skipped. Default: the images' affines.

    Returns:
        The ``(4, 4)`` matrix that takes a point of ``reference``, in mm, to the same tissue in ``image``.

    Raises:
        InputError: An image is blank or under four voxels thick, or the two do not overlap.
    """
    # ITK samples its "fixed" image and maps points from it to the "moving" one. Sampling the slab wastes no
    # points, and gives the inverse of the matrix wanted.
    guess = np.eye(4) if start is None else np.linalg.inv(start)
    centre = apply_affine(image.affine, np.array(image.shape) / 2)
    rigid = sitk.Euler3DTransform(centre.tolist())
    rigid.SetMatrix(guess[:3, :3].ravel().tolist(), 1e-6)
    rigid.SetTranslation((apply_affine(guess, centre) - centre).tolist())
    method = sitk.ImageRegistrationMethod()
    method.SetNumberOfWorkUnits(1)  # sums in a fixed order, so that runs agree
    method.SetMetricAsMattesMutualInformation(32)
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentage(
        min(1, (30_000 if start is None else 10_000) / np.prod(image.shape)), seed=1
    )
    method.MetricUseFixedImageGradientFilterOff()
    method.MetricUseMovingImageGradientFilterOff()
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(2 if start is None else 0.5, 0.02, 100, 0.5, 1e-8)
    method.SetOptimizerScales([60**2] * 3 + [1] * 3)  # a turn of one radian moves the cortex about 60 mm
    blurs = [4, 0] if start is None else [0]
    method.SetShrinkFactorsPerLevel([1] * len(blurs))
    method.SetSmoothingSigmasPerLevel(blurs)
    method.SetInitialTransform(rigid, inPlace=True)
    try:
        method.Execute(_to_itk(image), _to_itk(reference))
    except RuntimeError as error:
        raise InputError("Registration failed: an image is blank, too thin or far from the other.") from error
    found = from_matvec(np.reshape(rigid.GetMatrix(), (3, 3)), rigid.TransformPoint((0, 0, 0)))
    return np.linalg.inv(found)


def brain_mask(image: Nifti1Image) -> Nifti1Image:
    """The largest bright body in a 3-D T1 image, cut loose from the scalp and with its holes filled."""
    whole, data = _to_itk(image), image.get_fdata(dtype=np.float32)
    bright = whole > float(np.median(data[data > data.mean()]) / 2)  # however much air is in view
    radius = [max(1, round(4 / size)) for size in whole.GetSpacing()]
    largest = sitk.RelabelComponent(sitk.ConnectedComponent(sitk.BinaryErode(bright, radius))) == 1
    brain = sitk.BinaryMorphologicalClosing(sitk.BinaryDilate(largest, radius), radius)
    return Nifti1Image(sitk.GetArrayFromImage(sitk.BinaryFillhole(brain)).T, image.affine)


def bias_field(image: Nifti1Image, mask: Nifti1Image) -> Nifti1Image:
    """The smooth field by which N4 would divide a 3-D image. It is fitted within ``mask``, on the same grid."""
    whole, inside = _to_itk(image), (_to_itk(mask) > 0) & (_to_itk(image) > 0)
    # So smooth a field needs no detail, but N4 needs two voxels along each axis.
    shrink = [max(1, min(round(6 / size), n // 2)) for size, n in zip(whole.GetSpacing(), whole.GetSize())]
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations([50, 50, 30])
    n4.Execute(sitk.Shrink(whole, shrink), sitk.Shrink(inside, shrink))
    return Nifti1Image(np.exp(sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(whole)).T), image.affine)


def _to_itk(image: Nifti1Image) -> sitk.Image:
    """ITK indexes arrays z first. Its LPS convention matters only in files, so the world stays RAS."""
    converted = sitk.GetImageFromArray(image.get_fdata(dtype=np.float32, caching="unchanged").T)
    spacing = voxel_sizes(image.affine)
    converted.SetSpacing(spacing.tolist())
    converted.SetOrigin(image.affine[:3, 3].tolist())
    converted.SetDirection((image.affine[:3, :3] / spacing).ravel().tolist())
    return converted
