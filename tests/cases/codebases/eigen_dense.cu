// about: Eigen's fixed-size algebra and geometry, with its own targets
// expect: builds
// flags: -std=c++17 --expt-relaxed-constexpr -isystem /usr/include/eigen3
#include <Eigen/Dense>
__global__ void kernel(float *data) {
  Eigen::Map<Eigen::Matrix3f> m(data);
  Eigen::Map<Eigen::Vector3f> v(data + 9);
  Eigen::Matrix3f product = m * m.transpose() + 2 * Eigen::Matrix3f::Identity();
  Eigen::Quaternionf turn(Eigen::AngleAxisf(data[0], v.normalized()));
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> solver;
  solver.computeDirect(product);
  v = product.inverse() * v.cross(turn * v) + solver.eigenvalues() + product.colwise().sum().transpose();
  m.block<2, 2>(0, 1) = (product.array().abs().sqrt() * v.maxCoeff()).matrix().topLeftCorner<2, 2>();
  data[12] = m.determinant() + v.dot(m.diagonal());
}
double on_host(const Eigen::MatrixXd &a, const Eigen::VectorXd &b) { return (a * a.partialPivLu().solve(b)).norm(); }
